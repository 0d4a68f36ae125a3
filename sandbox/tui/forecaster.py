"""Keeps the session's forecast up to date: at once if that is quick, and otherwise in a thread."""

import time

from textual.dom import DOMNode

from sandbox.explain.forecast import Forecast
from sandbox.simulation.running import GoOn
from sandbox.simulation.simulation import Simulation
from sandbox.simulation.watching import Headway, watched_by
from sandbox.tui.background import has_lasted
from sandbox.tui.messages import Changed
from sandbox.tui.session import KeptForecast, Revision, Session


class _Forecasting:
    """One that a thread is working out."""

    def __init__(self, revision: Revision, simulation: Simulation) -> None:
        self.revision = revision
        self.began = time.monotonic()
        self.percent = 0
        self._simulation = simulation

    def carry_out(self, go_on: GoOn) -> Forecast | None:
        with watched_by(self):
            return self._simulation.forecast(go_on)

    def moved(self, headway: Headway) -> None:
        from_s = self._simulation.now
        self.percent = 100 * (headway.now_s - from_s) // (headway.until_s - from_s)

    def ended(self) -> None:
        """The forecast itself is the news."""


class Forecaster:
    def __init__(self, session: Session, owner: DOMNode) -> None:
        self._session = session
        self._owner = owner
        self._forecasting: _Forecasting | None = None
        self._put_off_at: object = None  # the position at which the user stopped a forecast

    @property
    def percent(self) -> int | None:
        """Once a forecast has lasted long enough to be worth showing."""
        forecasting = self._forecasting
        if not forecasting or not has_lasted(forecasting.began):
            return None
        return forecasting.percent

    def put_off(self) -> None:
        self._forecasting = None
        self._put_off_at = self._session.position

    def keep_current(self, is_jumping: bool) -> None:
        session = self._session
        if is_jumping or (session.large and session.running):  # the clock needs the processor more
            self._forecasting = None
            return
        revision = session.revision
        if self._forecasting and self._forecasting.revision == revision:
            return
        self._forecasting = None
        if not session.needs_forecast or self._put_off_at == session.position:
            return
        version = session.cluster.version

        def keep(forecast: Forecast) -> None:
            self._forecasting = None
            session.kept_forecast = KeptForecast(forecast, revision, version)

        def keep_and_show(forecast: Forecast) -> None:
            keep(forecast)
            self._owner.post_message(Changed())

        # Most forecasts are done within a slice, and then the screen is never without one.
        if not session.large and (quick := session.simulation.forecast(session.background.slice())):
            keep(quick)
            return
        forecasting = self._forecasting = _Forecasting(revision, session.simulation.fork())
        session.background.run(
            self._owner,
            work=forecasting.carry_out,
            done=keep_and_show,
            wanted=lambda: self._forecasting is forecasting,
        )
