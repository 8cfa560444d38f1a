"""Rewrites the most blamed description, and keeps a draft that mends well more than it breaks.

It depends on the answers alone, so a second run retraces it for free. Its constants were tuned by simulation. They
trade requests against gain, and cannot cause a false proof.
"""

from collections import Counter, defaultdict
from statistics import fmean

from msgspec import Struct, field

from toolselect.core import json_schema
from toolselect.core.case import Case
from toolselect.core.tools import Tool, Tools
from toolselect.jobs.tune.prompts import rewrite_prompt
from toolselect.jobs.tune.relevance import Relevance
from toolselect.jobs.tune.rules import Breach, Rules
from toolselect.jobs.tune.targets import Target
from toolselect.jobs.tune.trials import Answers, Trials
from toolselect.jobs.writer import Writer
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome

DRAFTS_WRITTEN = 6
_DRAFTS_TRIED = 2
_CASES_TO_RANK_ON = 4
_MOST_FAILING_TRIED = 10
_CASES_AT_RISK = 12
_TRIALS_FOR_A_STEP = _DRAFTS_TRIED * _CASES_TO_RANK_ON + _CASES_AT_RISK
_FIXES_PER_BREAK = 2
# One fix may be luck, which is no reason to pay for many more words in every request.
_FIXES_TO_GROW = 2
_CHARACTERS_FOR_ONE_FIX = 12
_TRIALS_PER_CASE = 2.3
_FEWEST_TRIALS = 150
_MOST_TRIALS = 3000
_TRIALS_PER_STEP = 12
_BLAME_FOR_TAKING = 0.6
_LEAST_BLAME = 0.2
_RISK_OF_OWN_CASES = 3
_RISK_OF_OUTSIDERS = 1
_RISK_OF_PLAIN_CASES = 2

_Misses = dict[Case, Answer]


def trials_allowed(cases: int) -> int:
    """How many times a case may be asked under a draft, of each model."""
    return min(_MOST_TRIALS, max(_FEWEST_TRIALS, round(_TRIALS_PER_CASE * cases)))


def most_steps(cases: int) -> int:
    return trials_allowed(cases) // _TRIALS_PER_STEP


class Found(Struct):
    """What a search ends with."""

    rewrites: dict[Target, str] = field(default_factory=dict)
    reasons: defaultdict[Target, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    """The wrong answers that led to each rewrite."""
    dropped: Counter[Breach] = field(default_factory=Counter)
    has_failures: bool = True


class Search:
    """One search over the cases that are not sealed."""

    def __init__(self, cases: list[Case], editable: Tools, trials: Trials, writer: Writer) -> None:
        self._cases = cases
        self._editable = {tool.name: tool for tool in editable}
        self._trials = trials
        self._writer = writer
        self._rules = Rules(wording for case in cases for wording in case.asks)
        self._relevance = Relevance(cases)
        self._trials_left = trials_allowed(len(cases))
        self._latest: Answers = {}
        self._setbacks: Counter[Target] = Counter()
        self._drafts_asked: Counter[Target] = Counter()
        self._seen: set[tuple[Target, str]] = set()
        self._found = Found()

    def run(self) -> Found:
        [self._latest] = self._trials.ask([{}], self._cases)
        self._found.has_failures = bool(self._blamed())
        for _ in range(most_steps(len(self._cases))):
            blamed = self._blamed()
            target = max(blamed, key=lambda item: self._blame(item, blamed[item]), default=None)
            if target is None or self._blame(target, blamed[target]) < _LEAST_BLAME:
                break
            if self._trials_left < _TRIALS_FOR_A_STEP:
                break
            if not self._improve(target, blamed[target]):
                self._setbacks[target] += 1
        return self._found

    def _blamed(self) -> dict[Target, _Misses]:
        blamed: defaultdict[Target, _Misses] = defaultdict(dict)
        for case, answers in self._latest.items():
            for answer in answers:
                for target in self._suspects(answer):
                    blamed[target].setdefault(case, answer)
        return blamed

    def _suspects(self, answer: Answer) -> list[Target]:
        if answer.credit == 1:
            return []
        # What is picked after the search missed is only the best of a bad lot.
        rival = None if answer.outcome is Outcome.NOT_FOUND else answer.picked
        names = dict.fromkeys([*answer.case.expected, rival])
        tools = [self._editable[name] for name in filter(None, names) if name in self._editable]
        targets = [Target(tool) for tool in tools]
        if answer.outcome is Outcome.WRONG_ARGUMENTS and answer.picked in self._editable:
            return _pinned_parameters(self._editable[answer.picked], answer.case) or targets
        return targets

    def _blame(self, target: Target, misses: _Misses) -> float:
        """A request that belongs to another editable tool may be that tool's to mend."""
        blame = 0.0
        for case in misses:
            is_anothers = target.tool.name not in case.expected and not self._is_outsider(case)
            blame += _BLAME_FOR_TAKING if is_anothers else 1
        return blame * 0.5 ** self._setbacks[target]

    def _is_outsider(self, case: Case) -> bool:
        return self._editable.keys().isdisjoint(case.expected)

    def _text(self, target: Target) -> str:
        return self._found.rewrites.get(target, target.original)

    def _improve(self, target: Target, misses: _Misses) -> bool:
        # After a setback, other cases come first.
        failing = list(misses)
        start = self._setbacks[target] * _CASES_TO_RANK_ON % len(failing)
        failing = failing[start:] + failing[:start]
        drafts = self._drafts(target, [misses[case] for case in failing], failing)
        tried = dict(zip(drafts, self._ask(target, drafts, failing[:_CASES_TO_RANK_ON]), strict=True))
        for draft in sorted(drafts, key=lambda item: -self._fixes(tried[item])):
            answers = tried[draft]
            if self._fixes(answers) > 0 and self._holds_up(target, draft, answers, failing):
                self._found.rewrites[target] = draft
                self._found.reasons[target] += misses.values()
                self._latest |= answers
                self._ask_again([case for case in failing if case not in answers])
                return True
        return False

    def _ask_again(self, cases: list[Case]) -> None:
        """A kept rewrite may have mended these too, and the next draft must not get the credit for that."""
        self._trials_left -= len(cases)
        if self._trials_left >= _TRIALS_FOR_A_STEP:
            self._latest |= self._trials.ask([self._found.rewrites], cases)[0]

    def _drafts(self, target: Target, misses: list[Answer], failing: list[Case]) -> list[str]:
        """The most promising of those that keep the rules and are new."""
        current = self._text(target)
        first = self._drafts_asked[target]
        self._drafts_asked[target] += DRAFTS_WRITTEN
        prompts = [rewrite_prompt(target, current, misses, number=first + index) for index in range(DRAFTS_WRITTEN)]
        drafts = []
        self._seen |= {(target, current), (target, target.original)}
        for reply in self._trials.replies_to(list(map(self._writer.plan, prompts))):
            draft = _shaped_like(target.original, self._writer.value_in(reply))
            if breach := self._rules.breach_in(draft, target):
                self._found.dropped[breach] += 1
            elif (target, draft) not in self._seen:
                self._seen.add((target, draft))
                drafts.append(draft)
        return sorted(drafts, key=lambda draft: -self._relevance.promise(current, draft, failing))[:_DRAFTS_TRIED]

    def _holds_up(self, target: Target, draft: str, answers: Answers, failing: list[Case]) -> bool:
        """Tries the draft on more failing cases, and then on passing ones. `answers` gets all that was asked."""
        answers |= self._ask(target, [draft], failing[_CASES_TO_RANK_ON:_MOST_FAILING_TRIED])[0]
        fixes = self._fixes(answers)
        has_grown = len(draft) > len(self._text(target)) + _CHARACTERS_FOR_ONE_FIX
        if has_grown and fixes * len(self._trials.suite.models) < _FIXES_TO_GROW:
            return False
        at_risk = self._at_risk(target, draft)
        for cases in (at_risk[: _CASES_AT_RISK // 2], at_risk[_CASES_AT_RISK // 2 :]):
            answers |= self._ask(target, [draft], cases)[0]
            broken = {case: answers[case] for case in at_risk if case in answers and _blames(answers[case], target)}
            if fixes < -_FIXES_PER_BREAK * self._fixes(broken) or not all(case.sample for case in broken):
                return False
        return self._harms_no_model(answers)

    def _at_risk(self, target: Target, draft: str) -> list[Case]:
        passing = [case for case, answers in self._latest.items() if _credit(answers) and not _blames(answers, target)]
        risks = self._relevance.risks(self._text(target), draft, passing)
        for case in passing:
            if target.tool.name in case.expected:
                risks[case] += _RISK_OF_OWN_CASES
            if self._is_outsider(case):
                risks[case] += _RISK_OF_OUTSIDERS
            if not case.sample:
                risks[case] += _RISK_OF_PLAIN_CASES
        return sorted(passing, key=lambda case: -risks[case])[:_CASES_AT_RISK]

    def _ask(self, target: Target, drafts: list[str], cases: list[Case]) -> list[Answers]:
        self._trials_left -= len(drafts) * len(cases)
        return self._trials.ask([self._found.rewrites | {target: draft} for draft in drafts], cases)

    def _fixes(self, answers: Answers) -> float:
        return sum(_credit(new) - _credit(self._latest[case]) for case, new in answers.items())

    def _harms_no_model(self, answers: Answers) -> bool:
        changes: defaultdict[str, float] = defaultdict(float)
        for case, new_answers in answers.items():
            for old, new in zip(self._latest[case], new_answers, strict=True):
                changes[new.model] += new.credit - old.credit
        return min(changes.values()) >= 0


def _credit(answers: list[Answer]) -> float:
    return fmean(answer.credit for answer in answers)


def _blames(answers: list[Answer], target: Target) -> bool:
    """Whether a wrong answer has to do with this tool. Other misses are only noise."""
    name = target.tool.name
    return any(answer.credit < 1 and name in (answer.picked, *answer.case.expected) for answer in answers)


def _pinned_parameters(tool: Tool, case: Case) -> list[Target]:
    properties = json_schema.properties(tool.parameters)
    names = dict.fromkeys(name for label in case.labels if label.tool == tool.name for name in label.pins)
    return [Target(tool, name) for name in names if isinstance(properties.get(name), dict)]


def _shaped_like(original: str, written: object) -> str:
    """With the original's ending and, if that is one line, on one line. It can then take its place in any file."""
    if not isinstance(written, str):
        return ""
    text = written.strip() if "\n" in original.strip() else " ".join(written.split())
    return text + original[len(original.rstrip()) :]
