"""The name and the server that forms start with, kept from one run to the next."""

import os
from dataclasses import replace

from msgspec import structs

from velha_client.play.plans import Profile
from velha_client.storage import home


class FormDefaults:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.server = os.getenv("VELHA_SERVER") or home.load_preferences().server or ""

    def keep_name(self, name: str | None) -> None:
        self.profile = replace(self.profile, name=name)
        home.save_preferences(structs.replace(home.load_preferences(), name=name))

    def keep_server(self, server: str) -> None:
        self.server = server
        home.save_preferences(structs.replace(home.load_preferences(), server=server))
