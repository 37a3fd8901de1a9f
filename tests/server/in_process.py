"""The service in a thread of the test, on loopback."""

import http.client
import threading
from contextlib import closing, contextmanager

from logicad_rules import Inspector
from logicad_rules.line.folder import Folder
from logicad_rules.line.products import Products
from logicad_rules.server.app import make_app
from logicad_rules.server.guard import Access
from logicad_rules.server.listening import Listener
from tests.service import PATIENCE, ask, eventually


class Running:
    """`stop` cuts every connection, and `resume` answers again at the same address."""

    def __init__(self, products, app, certificate):
        self.products, self.port = products, 0
        self._app, self._certificate = app, certificate
        self.resume()

    def resume(self):
        listener = Listener("127.0.0.1", self.port, self._certificate)
        self.url, self.port = listener.url, listener.socket.getsockname()[1]
        self._server = listener.server(self._app)
        self._thread = threading.Thread(target=self._server.run, args=[[listener.socket]], daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join(PATIENCE)

    def ask(self, method, path, body=None, headers={}):  # noqa: B006
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            return ask(connection, method, path, body, headers)


@contextmanager
def running(folder, *, editing=True, certificate=None, make_inspector=Inspector, **access):
    with closing(Products(Folder(folder), make_inspector)) as products:
        products.start([], editing=editing)
        service = Running(products, make_app(products, Access(**access), editing=editing), certificate)
        yield service
        service.stop()
