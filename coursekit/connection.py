"""JupyterLab's line to a kernel under `course start`, made quick for sliders."""

import asyncio
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

WORTH_SHOWING = 0.2  # seconds of work on a widget's message before the kernel is shown as busy


class PromptConnection(ZMQChannelsWebsocketConnection):
    _busy: asyncio.TimerHandle | None = None

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)  # TCP would hold a small message for 40 ms
        return super().connect()

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        """Hold back a widget's "busy": JupyterLab takes longer to show it than to show a move."""
        _, (_, header, parent, _, content, *_) = self.session.feed_identities(outgoing_msg)
        read, send = self.session.unpack, super().handle_outgoing_message
        if read(header)["msg_type"] == "status":
            self._forget_busy()  # a later status outdates it
            is_busy = read(content)["execution_state"] == "busy"
            if is_busy and read(parent).get("msg_type") == "comm_msg":
                loop = asyncio.get_running_loop()
                self._busy = loop.call_later(WORTH_SHOWING, send, stream, outgoing_msg)
                return
        send(stream, outgoing_msg)

    def disconnect(self) -> Any:
        self._forget_busy()
        return super().disconnect()

    def _forget_busy(self) -> None:
        if self._busy:
            self._busy.cancel()
