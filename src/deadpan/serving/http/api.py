"""The public routes under `/v1`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from deadpan.model.detector import Detector, check_paired, model_of
from deadpan.model.explanation import Explanation
from deadpan.serving.http.limits import MAX_TEXTS, MAX_TURNS, JsonRoute, too_many_texts
from deadpan.serving.http.responses import EchoResponse
from deadpan.serving.http.schemas import (
    ExplainRequest,
    Limits,
    ModelResponse,
    PredictRequest,
    PredictResponse,
    Refusal,
)
from deadpan.serving.http.scorer import Scorer

_BUSY: dict[int | str, dict[str, Any]] = {
    503: {
        "model": Refusal,
        "description": "The queue is full.",
        "headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}},
    }
}


def api_routes(detector: Detector, scorer: Scorer) -> APIRouter:
    router = APIRouter(
        prefix="/v1",
        route_class=JsonRoute,
        responses={"4XX": {"model": Refusal, "description": "The request is refused."}},
    )

    @router.post("/predict", responses=_BUSY)
    async def predict(body: PredictRequest, request: Request) -> PredictResponse:
        """Score texts. One that cannot be scored keeps its place, with the reason in `error`."""
        contexts = [None] * len(body.texts) if body.contexts is None else body.contexts
        _check_sizes(body.texts, contexts)
        return PredictResponse(
            predictions=await scorer.predict(body.texts, contexts, body.tasks, request.is_disconnected)
        )

    @router.post("/explain", response_model=Explanation, responses=_BUSY)
    async def explain(body: ExplainRequest) -> EchoResponse:
        """Score one text, and give each word's effect. Offsets count code points."""
        _check_sizes([body.text], [body.context])
        return EchoResponse(asdict(await scorer.explain(body.text, body.context)))

    @router.get("/model")
    async def model() -> ModelResponse:
        """What the model predicts, and what a request may bring."""
        manifest = model_of(detector).manifest
        target, *auxiliary = manifest.heads
        return ModelResponse(
            labels=list(target.labels),
            threshold=target.calibration.threshold,
            tasks={head.task: list(head.labels) for head in auxiliary},
            max_length=manifest.max_length,
            reads_context=manifest.reads_context,
            limits=Limits(),
        )

    return router


def _check_sizes(texts: Sequence[object], contexts: Sequence[object]) -> None:
    turns = sum(len(context) for context in contexts if isinstance(context, list))
    if len(texts) > MAX_TEXTS or turns > MAX_TURNS:
        raise HTTPException(413, too_many_texts())
    # Here, since in a shared call this would shift other requests' contexts.
    check_paired(texts, contexts)
