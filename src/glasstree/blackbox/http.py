"""Requests to a model's server: bounded retries, and a token that is never shown."""

import ipaddress
import os
import time
import weakref
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from glasstree.errors import REFUSALS, GlasstreeError, ModelError, Outage

TOKEN_VARIABLE = "GLASSTREE_TOKEN"
_TRIES = 4
_WORTH_RETRYING = {408, 429, 502, 503, 504}
_LONGEST_WAIT = 60


class Server:
    def __init__(self, address: str, timeout: float) -> None:
        try:
            self.url = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise GlasstreeError(f"The model's address is not valid: {error}") from None
        # A password or a key in the address is as secret as the token.
        self.name = str(self.url.copy_with(userinfo=b"", query=None, fragment=None))
        self._timeout = timeout
        self._client: httpx.Client | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_client": None}

    def request(self, path: str, body: Any = None) -> Any:
        """POST a JSON body, or GET without one, and give the JSON reply."""
        token = self._token()
        if self._client is None:
            self._client = httpx.Client(timeout=self._timeout)
            weakref.finalize(self, self._client.close)
        for attempt in range(1, _TRIES + 1):
            wait, refused = 2.0**attempt / 4, False
            try:
                reply = self._client.request(
                    "GET" if body is None else "POST",
                    self.url.copy_with(path=path),
                    json=body,
                    headers={"Authorization": f"Bearer {token}"} if token else {},
                )
            except httpx.TimeoutException:
                trouble = f"gave no answer within {self._timeout:g} s"
            except httpx.RequestError as error:
                trouble = f"cannot be reached ({self._redacted(str(error))})"
            else:
                if reply.is_success:
                    return self._json(reply)
                trouble = f"answered {reply.status_code}: {self._redacted(reply.text)}"
                if reply.status_code in (401, 403):
                    trouble += f" (its token is read from {TOKEN_VARIABLE})"
                refused = reply.status_code in REFUSALS
                if reply.status_code not in _WORTH_RETRYING:
                    break
                wait = _retry_after(reply, wait)
                if wait > _LONGEST_WAIT:
                    trouble += f", and asks for a wait of {wait:,.0f} s"
                    break
            if attempt < _TRIES:
                time.sleep(wait)
        tries = f" (tried {attempt} times)" if attempt > 1 else ""
        raise (ModelError if refused else Outage)(f"{self.name} {trouble}{tries}")

    def _token(self) -> str:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise GlasstreeError(f"{TOKEN_VARIABLE} has a character that a header cannot carry.")
        if token and self.url.scheme != "https" and not _is_loopback(self.url.host):
            raise GlasstreeError(
                f"{TOKEN_VARIABLE} would travel unencrypted to {self.name}. Use https, or unset it."
            )
        return token

    def _json(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except ValueError:
            raise ModelError(f"{self.name} gave no JSON: {self._redacted(reply.text)}") from None

    def _redacted(self, text: str) -> str:
        """A server may quote the request back."""
        for secret in filter(None, [self._token(), self.url.password, *self.url.params.values()]):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:300]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _retry_after(reply: httpx.Response, otherwise: float) -> float:
    asked = reply.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    try:
        return max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0.0)
    except (ValueError, TypeError):
        return otherwise
