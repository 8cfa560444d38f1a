"""Holds a command to --max-requests and to its cap on cost."""

from collections.abc import Iterable
from typing import NamedTuple

from toolselect.core.model import Model
from toolselect.errors import InputError
from toolselect.providers import prices, token_estimates
from toolselect.providers.request import Request
from toolselect.running import allowance
from toolselect.running.allowance import Allowance, Funds, Refusal
from toolselect.running.options import SendOptions
from toolselect.running.queues import QueuedRequest
from toolselect.running.worst_case import Quote, WorstCase
from toolselect.wording import dollars

# The fewest output tokens that are reserved for one request among others. A cap that the user set errs on the side
# of a provider that ignores our limit, and the default cap on the side of speed.
_LEAST_ROOM = 8192
_LEAST_ROOM_BY_DEFAULT = 4096
# However few the requests, one that is lost in transit must not take most of the cap with it.
_FEWEST_SHARES = 4
# Limits become tight once costs that are not known have taken this much of the cap.
_TOLERATED_UNKNOWN = 0.02
_ROUNDING = 1e-12


class Demand(NamedTuple):
    """The requests that compete for the budget."""

    unfinished: int
    """Those in flight, ready to go or waiting for another try."""
    at_once: int
    """How many of them the hosts would take at a time."""


class Reservation(NamedTuple):
    """What is set aside for a request in flight."""

    request: Request
    size: int
    """Of its body, in bytes."""
    limit: int | None
    """The output limit of ours that it must be sent with."""
    dollars: float


class Budget:
    """Counts requests and dollars, and reserves each request's worst case while it is in flight."""

    def __init__(self, options: SendOptions) -> None:
        self.requests = 0
        self.spent = 0.0
        self.perhaps_spent = 0.0
        """The worst case of the requests that may have been billed, for a sum that is not known."""
        self.refusal = ""
        """Why the last request that will never fit was refused, and what to do about it."""
        self._options = options
        self._reserved = 0.0
        self._in_flight = 0
        self._paying_in_flight = 0
        self._worst_cases: dict[Model, WorstCase] = {}

    def require_prices(self, models: Iterable[Model]) -> None:
        if self._options.max_cost is None:
            return
        for model in models:
            if not prices.is_priced(model):
                raise InputError(
                    f"--max-cost cannot be kept, because no price is known for {model.name}. Give it one in the "
                    "suite (price: {input: 0.5, output: 2}, in dollars for a million tokens), or use --max-requests."
                )

    def worst_case(self, request: Request) -> WorstCase:
        """That of the request's model."""
        if request.model not in self._worst_cases:
            self._worst_cases[request.model] = WorstCase(request)
        return self._worst_cases[request.model]

    def reserve(self, queued: QueuedRequest, *, size: int, demand: Demand) -> Reservation | Refusal:
        """Sets aside the most that a request can cost. `size` is that of its body, in bytes."""
        most_requests = self._options.max_requests
        if most_requests is not None and self.requests >= most_requests:
            self.refusal = (
                f"The budget of --max-requests {most_requests} is spent. Run the command again to go on from here."
            )
            return Refusal.STOP
        worst = self.worst_case(queued.planned.request)
        reservation = self._fit(queued, worst, size, demand)
        if isinstance(reservation, Reservation):
            self.requests += 1
            self._count_in_flight(reservation, 1)
        return reservation

    def count_probe(self) -> bool:
        """Counts a small request to a local server, which costs nothing. False if --max-requests forbids it."""
        if self._options.max_requests is not None and self.requests >= self._options.max_requests:
            return False
        self.requests += 1
        return True

    def settle(self, reservation: Reservation, cost: float | None) -> None:
        """Replaces a reservation by the request's cost. None stands for a cost that is not known."""
        self._count_in_flight(reservation, -1)
        if cost is not None:
            self.spent += cost
            return
        worst = self.worst_case(reservation.request)
        quote = worst.quote(worst.prompt_tokens(reservation.request, reservation.size))
        self.perhaps_spent += max(quote.cost(reservation.limit or worst.most_output), worst.dearest)

    def _count_in_flight(self, reservation: Reservation, change: int) -> None:
        self._in_flight += change
        self._worst_cases[reservation.request.model].in_flight += change
        if reservation.dollars:
            self._paying_in_flight += change
            self._reserved += change * reservation.dollars

    @property
    def _remaining(self) -> float:
        return self._options.cap - self.spent - self.perhaps_spent + _ROUNDING

    @property
    def _is_frugal(self) -> bool:
        return self.perhaps_spent > _TOLERATED_UNKNOWN * self._options.cap

    def _fit(self, queued: QueuedRequest, worst: WorstCase, size: int, demand: Demand) -> Reservation | Refusal:
        request = queued.planned.request
        free = self._remaining - self._reserved
        open_slots = max(demand.at_once - self._in_flight, 1)
        share = min(free / open_slots, self._remaining / max(demand.at_once, _FEWEST_SHARES))
        # Most caps are ample, and for them the roughest bound will do.
        quote = worst.quote(token_estimates.most_tokens(worst.model, size))
        granted: Allowance | Refusal = allowance.unlimited(worst)
        if quote.cost(worst.most_output) > share or self._is_frugal:
            quote = worst.quote(worst.prompt_tokens(request, size))
            if quote.per_output_token:
                granted = self._ration(queued, worst, self._funds(quote, share), demand)
        if granted is Refusal.STOP:
            shortest = allowance.frugal(worst).limit if worst.takes_limit else None
            return self._refuse(max(quote.cost(shortest or worst.most_output), worst.dearest))
        if isinstance(granted, Refusal):
            return granted
        needed = max(quote.cost(granted.reserved), worst.dearest)
        # What costs nothing goes on when the cap is spent.
        if needed > max(free, 0):
            return self._refuse(needed)
        return Reservation(request=request, size=size, limit=granted.limit, dollars=needed)

    def _funds(self, quote: Quote, share: float) -> Funds:
        return Funds(
            remaining=quote.tokens_for(self._remaining),
            half=quote.tokens_for(self._remaining / 2),
            free=quote.tokens_for(self._remaining - self._reserved),
            share=quote.tokens_for(share),
        )

    def _ration(self, queued: QueuedRequest, worst: WorstCase, funds: Funds, demand: Demand) -> Allowance | Refusal:
        wanted = self._wanted(queued, worst, funds, demand)
        if isinstance(wanted, Refusal):
            return wanted
        if wanted.reserved > funds.free:
            if self._paying_in_flight:
                return Refusal.WAIT
            wanted = allowance.squeezed(wanted, funds)
        granted = allowance.acceptable(wanted, worst, queued)
        if granted:
            return granted
        if worst.most_output <= funds.remaining:
            return allowance.unlimited(worst)
        return Refusal.SKIP if queued.cut_at else Refusal.STOP

    def _wanted(self, queued: QueuedRequest, worst: WorstCase, funds: Funds, demand: Demand) -> Allowance | Refusal:
        if worst.may_run_long(queued):
            return allowance.after_a_cut(worst, funds, is_last=queued.is_postponed or demand.unfinished == 1)
        if self._is_frugal:
            return allowance.frugal(worst)
        if self._options.max_cost is None:
            return allowance.usual(worst, funds, least_room=_LEAST_ROOM_BY_DEFAULT)
        # The first answer shows what one really costs.
        if worst.in_flight and not worst.has_answered:
            return Refusal.WAIT
        return allowance.usual(worst, funds, least_room=_LEAST_ROOM)

    def _refuse(self, needed: float) -> Refusal:
        if self._paying_in_flight:
            return Refusal.WAIT
        used = f"{dollars(self.spent)} is used"
        if self.perhaps_spent:
            used += f", up to {dollars(self.perhaps_spent)} more may have been billed"
        if self._options.max_cost is None:
            name = f"The default cap of ${self._options.cap:g}"
        else:
            name = f"The budget of --max-cost {self._options.cap:g}"
        self.refusal = (
            f"{name} is spent: {used}, and one more request could cost {dollars(needed)}. "
            "Run the command again to go on from here, or raise the cap with --max-cost."
        )
        # With much of the cap left, it is this request that is too dear, and the next may not be.
        return Refusal.SKIP if self._remaining > self._options.cap / _FEWEST_SHARES + _ROUNDING else Refusal.STOP
