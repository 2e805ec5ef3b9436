"""What every transport can do within one request."""

from datetime import datetime

from postil.memory.features.indexing.backfill import start_backfill
from postil.memory.request import Request
from postil.memory.service.dispatch import dispatch
from postil.protocol import secrets
from postil.protocol.calls import Caller, Operation, P, R
from postil.protocol.settings import Settings


class Client:
    """One request, as a transport sees it. It gives out values of `protocol`, never the state behind them."""

    def __init__(self, request: Request) -> None:
        self._request = request

    @property
    def root(self) -> str:
        """The project's folder, as a real path."""
        return self._request.root

    @property
    def caller(self) -> Caller:
        """Who is asking."""
        return self._request.caller

    @property
    def settings(self) -> Settings:
        """The settings as they were when the request began."""
        return self._request.settings

    @property
    def now(self) -> datetime:
        """When the request began."""
        return self._request.now

    def perform(self, operation: Operation[P, R], params: P) -> R:
        """Run an operation within this request."""
        return dispatch(self._request, operation, params)

    def warm_up(self) -> None:
        """Start the indexing, and compile the patterns, that this project's first search would wait for."""
        start_backfill(self._request)
        secrets.compile_patterns()
