"""Who is let in: the Host and Origin checks, the join code, and the ticket that a browser keeps as a cookie."""

import hmac
import ipaddress
import re
import secrets
import socket
from urllib.parse import urlsplit

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is misread from a projector
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def valid_code(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{6,64}", text):
        raise ValueError("a join code is 6 to 64 letters, digits, - or _")
    return text


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Door:
    def __init__(self, host: str, code: str | None) -> None:
        self.host, self.local = host, is_loopback(host)
        self.code = code or (
            None if self.local else "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))
        )
        self._secret = secrets.token_bytes(32)

    def link(self, port: int) -> str:
        name = socket.gethostname() if self.host in _EVERY_ADDRESS else self.host
        name = f"[{name}]" if ":" in name else name
        return f"http://{name}:{port}/" + (f"?code={self.code}" if self.code else "")

    def knows_host(self, host: str) -> bool:
        """A site can point its own name at 127.0.0.1, and would then pass the Origin check."""
        try:
            return not self.local or is_loopback(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            return False

    def knows_origin(self, origin: str, host: str) -> bool:
        return origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")

    def accepts(self, code: str) -> bool:
        return self.code is None or _same(code, self.code)

    # A ticket shows that its holder knew the code. It is signed, so that the server keeps nothing for a page view.

    def new_ticket(self) -> str:
        return self._ticket(secrets.token_hex(16))

    def holder(self, ticket: str) -> str | None:
        """The visitor's name, if this door gave the ticket out."""
        name = ticket.partition(".")[0]
        return name if name.isascii() and _same(ticket, self._ticket(name)) else None

    def _ticket(self, name: str) -> str:
        return f"{name}.{hmac.new(self._secret, name.encode(), 'sha256').hexdigest()}"
