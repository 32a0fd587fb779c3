"""`deadpan serve`"""

from typing import Annotated

from typer import Option

from deadpan.cli.options import Device, Model, Threshold
from deadpan.errors import needs_extra


def serve(
    model: Model = None,
    threshold: Threshold = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Use 0.0.0.0 to let other machines connect.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    queue_size: Annotated[
        int, Option(metavar="N", min=1, help="Texts that may wait before the answer is 503.")
    ] = 20_000,
    device: Device = "auto",
) -> None:
    """Serve the HTTP API and a web page. If DEADPAN_API_KEY is set, requests need that key."""
    with needs_extra("serve"):
        import python_multipart  # noqa: F401 (or Starlette would miss it only at the first upload)

        from deadpan.serving.http.server import run_server
    from deadpan.model.detector import Detector

    run_server(Detector.load(model, device=device, threshold=threshold), host, port, queue_size)
