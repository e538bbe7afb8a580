"""The workbench's page, and the requests that it makes."""

import asyncio
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.requests import HTTPConnection
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from glasstree.app.server.jobs import Job, Jobs
from glasstree.app.server.shelf import Shelf
from glasstree.app.server.tables import check_upload
from glasstree.app.server.wording import problem
from glasstree.errors import GlasstreeError, naming
from glasstree.export.page import workbench_page
from glasstree.export.sql.dialects import DIALECTS

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_WRONG_TOKEN = (
    "This address is not that of the running server, which may have been restarted. "
    "Open the address that glasstree serve printed."
)
_PROGRESS_SECONDS, _CLOSED_ON_PURPOSE = 0.05, 1000


class Shown(BaseModel):
    opened: Annotated[list[int], Field(max_length=1_000_000)]
    level: float = 0.9
    dialect: str | None = None


def make_app(shelf: Shelf, token: str) -> FastAPI:
    app, jobs = FastAPI(openapi_url=None), Jobs()
    app.add_middleware(_RequireToken, token=token)
    # Another site could point its own name at this machine, and so read the replies.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])

    @app.exception_handler(GlasstreeError)
    def refuse(request: Request, error: GlasstreeError) -> Response:
        return PlainTextResponse(problem(error)["message"], 400, _HEADERS)

    @app.exception_handler(ClientDisconnect)
    def let_go(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    @app.get("/")
    def page() -> Response:
        choices = shelf.choices() | {"dialects": sorted(DIALECTS)}
        return HTMLResponse(workbench_page(choices), headers=_HEADERS)

    @app.get("/api/tables")
    def tables() -> Response:
        return JSONResponse(shelf.tables.offered(), headers=_HEADERS)

    @app.get("/api/table")
    def table(table: str, request: Request) -> Response:
        return JSONResponse(shelf.tables.describe(table, request.url.query), headers=_HEADERS)

    @app.post("/api/tables")
    async def upload(name: str, request: Request) -> dict[str, str]:
        check_upload(name, int(request.headers.get("Content-Length", 0)))
        received = Path(shelf.tables.scratch, secrets.token_hex(8))
        try:
            with naming("keep the upload"), received.open("wb") as file:
                async for chunk in request.stream():
                    check_upload(name, file.tell() + len(chunk))
                    file.write(chunk)
            return await run_in_threadpool(shelf.tables.adopt, name, received)
        finally:
            received.unlink(missing_ok=True)

    @app.websocket("/api/fit")
    async def fit(socket: WebSocket) -> None:
        """A tab watches for as long as its socket is open, so a closed tab cannot be missed."""
        await socket.accept()
        with suppress(WebSocketDisconnect):
            query = await socket.receive_text()
            try:
                job = jobs.watch((query, shelf.version(query)), partial(shelf.explain, query))
            except GlasstreeError as error:
                return await socket.send_json({"problem": problem(error)})
            closing = asyncio.ensure_future(socket.receive())
            try:
                await _report(job, socket, closing)
            finally:
                cancelled = closing.done() and closing.result().get("code") == _CLOSED_ON_PURPOSE
                closing.cancel()
                jobs.leave(job, for_good=cancelled)

    @app.post("/api/results/{job_id}/findings")
    def findings(job_id: str, cut: Shown) -> Response:
        return JSONResponse(jobs.result(job_id).opening(cut.opened).view_findings())

    @app.post("/api/results/{job_id}/download/{kind}")
    def download(job_id: str, kind: str, cut: Shown) -> Response:
        shown = jobs.result(job_id).opening(cut.opened).at_level(cut.level)
        content = shown.export(kind, dialect=cut.dialect)
        return Response(content, media_type="application/octet-stream", headers=_HEADERS)

    return app


async def _report(job: Job, socket: WebSocket, closing: "asyncio.Future[Any]") -> None:
    told = None
    while not closing.done():
        if job.state != "running":
            await socket.send_json(job.outcome)
            # Closing first could cut a long message short.
            await closing
        elif told != job.progress:
            await socket.send_json({"progress": (told := job.progress)})
        await asyncio.wait([closing], timeout=_PROGRESS_SECONDS)


class _RequireToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        given = connection.headers.get("X-Token") or connection.query_params.get("token", "")
        answer = self._app
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            is_http = scope["type"] == "http"
            answer = PlainTextResponse(_WRONG_TOKEN, 403) if is_http else WebSocketClose()
        await answer(scope, receive, send)
