"""What JupyterLab hears from a kernel under `course start`, and when."""

import asyncio
from unittest.mock import Mock

import pytest
from jupyter_client.session import Session
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

from coursekit import connection
from coursekit.connection import PromptConnection

WAIT, LEAVE = "wait", "leave"


def test_messages_are_sent_without_delay(monkeypatch):
    monkeypatch.setattr(ZMQChannelsWebsocketConnection, "connect", lambda self: "connected")
    handler = Mock(spec=KernelWebsocketHandler)
    assert PromptConnection(websocket_handler=handler).connect() == "connected"
    handler.set_nodelay.assert_called_once_with(True)


@pytest.mark.parametrize(
    "request_type, happens, heard",
    [
        ("comm_msg", ["busy", "picture", "idle", WAIT], ["picture", "idle"]),
        ("comm_msg", ["busy", WAIT, "picture", "idle"], ["busy", "picture", "idle"]),
        ("comm_msg", ["busy", "busy", "idle", "idle", WAIT], ["idle", "idle"]),
        ("comm_msg", ["busy", LEAVE, WAIT], []),
        ("execute_request", ["busy", "picture", "idle"], ["busy", "picture", "idle"]),
        (None, ["starting"], ["starting"]),
    ],
)
def test_only_a_widgets_brief_busy_is_held_back(monkeypatch, request_type, happens, heard):
    kernel, names, sent = Session(), {}, []
    base = ZMQChannelsWebsocketConnection
    monkeypatch.setattr(base, "handle_outgoing_message", lambda _, __, parts: sent.append(parts[1]))
    monkeypatch.setattr(base, "disconnect", lambda _: None)
    monkeypatch.setattr(connection, "WORTH_SHOWING", 0)
    line = PromptConnection(session=Session())

    async def play():
        for event in happens:
            if event == WAIT:
                await asyncio.sleep(0.01)
            elif event == LEAVE:
                line.disconnect()
            else:
                kind = "comm_msg" if event == "picture" else "status"
                parent = request_type and kernel.msg(request_type)
                parts = kernel.serialize(kernel.msg(kind, {"execution_state": event}, parent))
                names[parts[1]] = event  # by its signature
                line.handle_outgoing_message("iopub", [*parts, b"a buffer"])

    asyncio.run(play())
    assert [names[signature] for signature in sent] == heard
