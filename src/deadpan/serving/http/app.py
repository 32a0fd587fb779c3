"""The application: the API, the page, and what operators need."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response, Security
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from deadpan.model.detector import Detector
from deadpan.serving.http.api import api_routes
from deadpan.serving.http.files.routes import FILES_WAITING, file_routes
from deadpan.serving.http.guard import ASSETS, Access, Guard
from deadpan.serving.http.lane import Lane
from deadpan.serving.http.metrics import Metrics
from deadpan.serving.http.responses import USERS_MISTAKES, refuse
from deadpan.serving.http.schemas import Health
from deadpan.serving.http.scorer import Scorer

PAGE = Path(__file__).with_name("page")


def make_app(detector: Detector, access: Access, queue_size: int) -> FastAPI:
    app = FastAPI(
        title="Deadpan",
        summary="Sarcasm and irony detection in English and Arabic.",
        version=version("deadpan"),
        # Both of these pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        exception_handlers=dict.fromkeys(USERS_MISTAKES, refuse),
        generate_unique_id_function=lambda route: route.name,
    )
    measures = Metrics()
    # This only puts the key in the spec. The guard checks it, since FastAPI would read the body first.
    keyed = [Security(HTTPBearer(auto_error=False))] if access.key else []

    app.add_middleware(Guard, access=access, metrics=measures)
    app.include_router(api_routes(detector, Scorer(detector, queue_size, measures)), dependencies=keyed)
    app.include_router(file_routes(detector, measures.watch(Lane("file", FILES_WAITING))))
    app.mount(ASSETS, StaticFiles(directory=PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> Health:
        """Answers once the model is loaded, however busy it is."""
        return Health(status="ok")

    @app.get("/metrics", response_class=PlainTextResponse, dependencies=keyed)
    async def metrics() -> Response:
        """Counters for Prometheus."""
        return Response(generate_latest(measures.registry), media_type=CONTENT_TYPE_LATEST)

    return app
