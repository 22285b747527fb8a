"""JupyterLab's line to a kernel under `course start`."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. TCP would hold a slider's picture for 40 ms behind "busy"."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
