"""A public https address that leads to this server: the *link*.

link, probes   whether it works, for our own tunnel and for one that the host brings
opener         keeping a tunnel open, on one of several services
checks         which of the addresses that a service prints works
ssh, advice    one run of the system's ssh; why it failed
services, key  what each service wants and prints; the key that keeps an address
permissions    keeping other users out of that key, as ssh demands
"""
