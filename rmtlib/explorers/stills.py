"""A Jupyter server extension that saves each explorer as a static image.

A widget's model lives only as long as its kernel, so a saved widget view shows an error in place of
the image when the notebook is reopened. The file in `jupyter-config/` enables this extension.
"""

from typing import Any

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def strip_widget_views(model: dict[str, Any], **_: Any) -> None:
    """Remove the widget view from each explorer's output in the contents `model`, in place."""
    if model.get("type") != "notebook":
        return
    for cell in model["content"].get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            plain_text = "".join(data.get("text/plain", ""))
            if "image/png" in data and plain_text.startswith("Explorer("):
                data.pop(WIDGET_VIEW_MIME_TYPE, None)


def _load_jupyter_server_extension(server: Any) -> None:
    """Register `strip_widget_views` as a pre-save hook of `server`."""
    server.contents_manager.register_pre_save_hook(strip_widget_views)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    """Declare this module as the extension's entry point."""
    return [{"module": __name__}]
