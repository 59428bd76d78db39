"""For tests that ask faster than any person."""

from velha_server.hub.quotas import Quotas

NO_QUOTAS = Quotas._make(None for _ in Quotas._fields)
