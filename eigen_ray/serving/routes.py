"""The HTTP interface."""

from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from eigen_ray.record import Record
from eigen_ray.reports.rendering import render, template_source
from eigen_ray.serving.catalogue import Release
from eigen_ray.serving.gate import admit
from eigen_ray.version import VERSION

if TYPE_CHECKING:
    from eigen_ray.serving.ingress import Ingress

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; frame-ancestors 'none'"
)
_FILE = {"type": "string", "format": "binary"}
_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
        },
        "application/octet-stream": {"schema": _FILE},
    },
}
_REFUSALS = {
    401: "The API key is missing or wrong",
    404: "No such type",
    413: "Past a limit of size",
    415: "Not an image, a PDF or a word file",
    422: "Empty, damaged or encrypted",
    429: "The queue is full; see Retry-After",
    500: "A rule failed",
    503: "No replica could take it; see Retry-After",
    504: "Not done in time",
}


@dataclass(frozen=True)
class Answer:
    status: int
    record: Record
    release: Release
    pictures: list[str]

    @property
    def headers(self) -> dict[str, str]:
        return {"X-Model-Version": self.release.version, "Cache-Control": "no-store"}


def build_routes(ingress: "Ingress") -> FastAPI:
    # FastAPI's own pages of docs would load scripts from other hosts.
    app = FastAPI(title="eigen-ray", version=VERSION, docs_url=None, redoc_url=None)

    async def admitted(request: Request) -> None:
        admit(request, ingress.key)

    guarded = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(admitted)])

    @guarded.post(
        "/extract/{type}",
        response_model=Record,
        responses={status: {"description": text} for status, text in _REFUSALS.items()},
        openapi_extra={"requestBody": _BODY},
    )
    async def extract(type: str, request: Request) -> Response:
        """The record of an image, a PDF or a word file's line."""
        answer = await ingress.answer(type, request, pictures=False)
        return JSONResponse(answer.record.to_dict(), answer.status, answer.headers)

    @guarded.post("/preview/{type}", include_in_schema=False)
    async def preview(type: str, request: Request) -> Response:
        answer = await ingress.answer(type, request, pictures=True)
        shown = {"record": answer.record, "pictures": answer.pictures}
        html = render("record.html", answer.release.card.type, **shown)
        return HTMLResponse(html, answer.status, answer.headers)

    @guarded.get("/types")
    async def types() -> dict[str, dict[str, Any]]:
        """Each type's schema and model, by name."""
        return {
            name: {
                "schema": release.card.type.model_dump(),
                "version": release.version,
                "method": release.card.method,
                "calibrated": release.card.calibration is not None,
                "refused_update": ingress.catalogue.refused.get(name),
            }
            for name, release in ingress.catalogue.releases.items()
        }

    @guarded.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Requests, latency and failures by type, for Prometheus."""
        return Response(ingress.metrics(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        return JSONResponse(
            {"status": "error", "error": error.detail}, error.status_code, error.headers
        )

    app.include_router(guarded)
    web = files("eigen_ray.serving") / "web"
    _add_asset(app, "/", "text/html", (web / "index.html").read_text("utf-8"))
    _add_asset(app, "/page.js", "text/javascript", (web / "page.js").read_text("utf-8"))
    _add_asset(app, "/linking.js", "text/javascript", template_source("linking.js"))
    _add_asset(app, "/style.css", "text/css", template_source("style.css"))
    return app


def _add_asset(app: FastAPI, path: str, media_type: str, text: str) -> None:
    @app.get(path, include_in_schema=False)
    async def asset() -> Response:
        return Response(text, 200, {"Content-Security-Policy": _PAGE_POLICY}, media_type)
