"""Requests to a model's server: bounded retries, and a token that is never shown."""

import ipaddress
import os
import weakref
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import httpx
import tenacity

from glasstree.errors import REFUSALS, GlasstreeError, ModelError, Outage

TOKEN_VARIABLE = "GLASSTREE_TOKEN"
_WORTH_RETRYING = {408, 429, 502, 503, 504}
# A rate limit often lasts a minute. Nine waits that double come to three.
_TRIES, _TRIES_IF_RATE_LIMITED = 4, 10
_LONGEST_WAIT = 60
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=_LONGEST_WAIT)
_HINTS = {
    **dict.fromkeys((401, 403), f" (its token is read from {TOKEN_VARIABLE})"),
    413: ". Lower --batch-rows.",
}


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
        token, attempts = self._token(), _retrying()
        send = partial(
            self._connected().request,
            "GET" if body is None else "POST",
            self.url.copy_with(path=path),
            json=body,
            headers={"Authorization": f"Bearer {token}"} if token else {},
        )
        refused, advice = False, ""
        try:
            reply = attempts(send)
        except httpx.TimeoutException:
            trouble = f"gave no answer within {self._timeout:g} s"
            advice = ". Raise --timeout, or lower --batch-rows."
        except httpx.RequestError as error:
            trouble = f"cannot be reached ({self._redacted(str(error))})"
        else:
            if reply.is_success:
                return self._json(reply)
            status, refused = reply.status_code, reply.status_code in REFUSALS
            trouble = f"answered {status}: {self._redacted(reply.text)}"
            advice = _HINTS.get(status, "")
            if (wait := _retry_after(reply) or 0) > _LONGEST_WAIT:
                trouble += f", and asks for a wait of {wait:,.0f} s"
        tried = attempts.statistics["attempt_number"]
        tries = f" (tried {tried} times)" if tried > 1 else ""
        raise (ModelError if refused else Outage)(f"{self.name} {trouble}{tries}{advice}")

    def _connected(self) -> httpx.Client:
        if self._client is None:
            # With a transport of its own, a client takes no proxy from the environment. One would
            # see the token and the rows that were meant for this machine.
            direct = httpx.HTTPTransport() if _is_loopback(self.url.host) else None
            self._client = httpx.Client(timeout=self._timeout, transport=direct)
            weakref.finalize(self, self._client.close)
        return self._client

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


def _retrying() -> tenacity.Retrying:
    """After the last try it gives that try's reply, or raises its error."""

    def reply_of(state: Any) -> httpx.Response | None:
        return None if state.outcome.failed else state.outcome.result()

    def wait(state: tenacity.RetryCallState) -> float:
        asked = (reply := reply_of(state)) and _retry_after(reply)
        return max(asked or 0, _BACK_OFF(state))

    def stop(state: tenacity.RetryCallState) -> bool:
        limited = (reply := reply_of(state)) and reply.status_code == 429
        tries = _TRIES_IF_RATE_LIMITED if limited else _TRIES
        return state.attempt_number >= tries or wait(state) > _LONGEST_WAIT

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(httpx.RequestError)
        | tenacity.retry_if_result(lambda reply: reply.status_code in _WORTH_RETRYING),
        wait=wait,
        stop=stop,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )


def _retry_after(reply: httpx.Response) -> float | None:
    asked = reply.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    try:
        return (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
