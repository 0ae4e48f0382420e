"""Who may call: the key, and the checks that keep foreign web pages out."""

import hashlib
import hmac
import ipaddress
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from yeanay.errors import quote
from yeanay.serve.refusals import RefusalError


@dataclass(frozen=True)
class Access:
    """A server's rules for its callers."""

    key: str | None = field(default=None, repr=False)
    loopback: bool = True  # whether only this machine can reach the port
    hosts: Collection[str] = ()  # names that the server goes by, beside localhost and its addresses

    def has_key(self, headers: Headers) -> bool:
        """Whether a request carries the key, or none is needed. Hashing first hides the key's length too."""
        if not self.key:
            return True
        scheme, _, given = headers.get("authorization", "").partition(" ")
        digests = (hashlib.sha256(key).digest() for key in (given.strip().encode("latin-1"), self.key.encode()))
        return hmac.compare_digest(*digests) and scheme.lower() == "bearer"

    def check_key(self, headers: Headers) -> None:
        """Refuse a request without the key."""
        if not self.has_key(headers):
            cause = "the key is wrong" if "authorization" in headers else "send the key as Authorization: Bearer KEY"
            raise RefusalError(401, "authentication_error", cause)

    def check_site(self, headers: Headers) -> None:
        """Refuse a call from another site's page, or by a name that such a site could have pointed here."""
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        any_name = self.key and not self.loopback  # a rebound page still lacks the key
        if not (any_name or self._is_ours(name_in(host))):
            cause = f"the Host {quote(host)} is not this server's: if it should be, start it with --allow-host NAME"
            raise RefusalError(403, "permission_error", cause)
        if origin is not None and origin.partition("://")[2] != host and name_in(origin) not in self.hosts:
            raise RefusalError(403, "permission_error", f"pages at {quote(origin)} may not call this server")

    def _is_ours(self, name: str) -> bool:
        if name == "localhost" or name in self.hosts:
            return True
        try:
            ipaddress.ip_address(name)  # unlike a name, an address cannot be rebound
        except ValueError:
            return False
        return True


def name_in(place: str) -> str:
    """The host's name in a URL, or in a name with its port."""
    try:
        return urlsplit(place if "://" in place else f"//{place}").hostname or ""
    except ValueError:
        return ""
