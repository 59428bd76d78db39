"""The image's health check: exits with 0 while the server beside it answers /healthz with 200."""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPException, HTTPSConnection

# As `velha serve` chooses it. Kubernetes may set VELHA_PORT to a URL.
settings = (os.environ.get(name, "") for name in ("VELHA_PORT", "PORT"))
port = int(next((value for value in settings if value.isdecimal()), 7333))
connection = HTTPConnection("127.0.0.1", port, timeout=3)
if os.environ.get("VELHA_TLS_CERT"):
    # The certificate names the public host, not loopback, and nothing secret is sent.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    connection = HTTPSConnection("127.0.0.1", port, timeout=3, context=context)
try:
    connection.request("GET", "/healthz")
    response = connection.getresponse()
except (OSError, HTTPException) as error:
    sys.exit(f"no answer on port {port}: {error}")
sys.exit(0 if response.status == 200 else response.read().decode())
