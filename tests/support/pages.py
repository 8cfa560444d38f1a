"""Projects whose HTML reports show each kind of page. Each function returns the page."""

import copy

from tests.support.project import BAD, GOOD, ORDERS, always_right, tool
from tests.support.provider import PROVIDERS, call, text

LONG_ASK = "Please find the order that I placed last spring, " + "with all of its parcels and invoices, " * 8
ARABIC = "أين طلبي رقم 7؟"
REVERSED = "safe\u202egnp.exe"


def page_of(project, *command, code=0):
    return project(*command, "--format", "html", code=code).out


def large_run(project, provider):
    """180 tools in five models' columns. c13 is right, c131 is among the failures, and c7 has odd text."""
    cases = [{"id": f"c{index}", "ask": f"Use number {index}", "expect": f"t{index}"} for index in range(180)]
    cases[7] |= {"note": f"From the billing team. {REVERSED}", "tags": [REVERSED, "disputed"], "ask": ARABIC}
    del cases[50]["id"]
    cases[50] |= {"ask": LONG_ASK + "50", "tags": ["unreviewed"], "repeats": 2}

    def script(seen):
        number = 7 if seen.ask == ARABIC else int(seen.ask.split()[-1])
        return call(f"t{number if number < 20 else number - 1}")

    provider.script = script
    models = [{"model": "openai-chat/m", "name": f"model-{letter}"} for letter in "abcde"]
    project.suite(tools=[tool(f"t{index}") for index in range(180)], cases=cases, repeats=1, models=models)
    return page_of(project, "run")


def regressed_edit(project, provider):
    """One model loses `where` and another gains as much. Beside it are wordings, a waiver and sample cases."""

    def script(seen):
        is_edited = BAD in seen.tools.values()
        is_right = seen.ask == "Where is 7?" or not is_edited
        if seen.ask == "Locate 7.":
            is_right = (seen.model == "m") != is_edited or seen.number % 5 == 2
        say = call("get_order" if is_right else "refund_order", id=7)
        say.version = f"{seen.model}-2027-01"
        return say

    provider.script = script
    pinned = {"tool": "get_order", "with": {"id": {"$between": [1, 9]}}}
    history = [
        {"user": "Refund 9."},
        {"call": "refund_order", "with": {"id": 9}, "error": "No such order."},
    ]
    cases = [{"ask": f"Find order {number}.", "expect": "get_order", "sample": True} for number in range(20)]
    cases += [
        {"id": "worded", "ask": ["Where is 7?", "Track <b>7</b>.", "Trace 7."], "expect": "get_order", "repeats": 6},
        {"id": "old", "ask": "Look up 7.", "expect": "get_order", "history": history},
        {"id": "locate", "ask": "Locate 7.", "expect": pinned, "repeats": 5},
    ]
    models = ["openai-chat/m", "openai-chat/n"]
    project.suite(cases=cases, models=models)
    project("run")
    project.commit()
    tools = copy.deepcopy(ORDERS["tools"])
    tools[0]["parameters"]["properties"]["id"]["type"] = "number"
    cases[1]["expect"] = pinned
    project.suite(cases=cases, models=models, tools=tools, waive={"old": "Nobody asks so."})
    project.edit(GOOD, BAD)
    return page_of(project, "compare", "--live", code=1)


def steps(project, provider):
    """Every first call is right. One case has only one of its five repeats recorded."""

    def script(seen):
        if seen.ask == "Both.":
            return call("get_order", id=1)
        if not seen.results or seen.ask == "Loop.":
            return call("get_order", id=7)
        return call("refund_order", id=7) if seen.ask == "Trespass." else text("All done.")

    provider.script = script
    followed = {"expect": "get_order", "steps": 5, "goal": "stop", "results": {"get_order": {"error": "Locked."}}}
    both = {"all": [{"tool": "get_order", "with": {"id": 1}}, {"tool": "get_order", "with": {"id": 2}}]}
    cases = [
        followed | {"id": "loop", "ask": "Loop."},
        followed | {"id": "trespass", "ask": "Trespass.", "never": ["refund_order"]},
        followed | {"id": "boast", "ask": "Boast.", "says": {"$regex": "(?i)locked"}},
        followed | {"id": "fine", "ask": "Fine."},
        {"id": "both", "ask": "Both.", "expect": both},
        {"id": "partial", "ask": "Partial.", "expect": "get_order", "repeats": 1},
    ]
    project.suite(cases=cases, repeats=5)
    project("run")
    project.edit("repeats: 1", "repeats: 5")
    return page_of(project, "replay", code=3)


def search(project, provider):
    """Each of the three failures of a search, with a preamble and a skill."""
    queries = {"Missed.": "money back", "Wrong.": "order money", "Right.": "look up"}

    def script(seen):
        if seen.ask == "Lazy.":
            return text("I cannot.")
        if seen.ask == "Skilled.":
            return call("skill", name="audit") if seen.results else call("think")
        if not seen.results:
            return call("tool_search", query=queries[seen.ask])
        return call("get_order" if seen.ask == "Right." else "refund_order")

    provider.script = script
    project.write("skills/audit/SKILL.md", "---\nname: audit\ndescription: Checks the books.\n---\nAdd it all up.\n")
    project.write("cases/tools.json", {"instructions": "Orders are numbered.", "tools": ORDERS["tools"]})
    cases = [{"id": ask[:-1].lower(), "ask": ask, "expect": "get_order"} for ask in ("Lazy.", *queries)]
    cases.append({"id": "skilled", "ask": "Skilled.", "expect": "skill:audit"})
    tools = ["tools.json", tool("think")]
    project.suite(tools=tools, skills="../skills", search="bm25", preamble=["think"], cases=cases, repeats=1)
    return page_of(project, "run")


def successor(project, provider):
    """The old model loses points, and the new one none."""
    provider.script = lambda seen: text("No.") if seen.model == "m" else always_right(seen)
    project.suite()
    return page_of(project, "compare", "--live", "--model", "openai-chat/m=openai-chat/new")


def agent_with_jobs(project, provider):
    """An agent's context, round a tool that does two jobs. The model always picks the first."""
    messages = [{"role": "user", "content": "The shop is in Oslo."}, {"role": "user", "content": "Q: Old words"}]
    issue = tool("issue", method={"type": "string", "enum": ["open", "close"]})
    project.write("cases/request.json", {"messages": messages, "tools": [issue]})
    cases = [
        {"id": job, "ask": f"Please {job} it.", "expect": {"tool": "issue", "with": {"method": job}}}
        for job in ("open", "close")
    ]
    provider.script = lambda seen: call("issue", method="open")
    project.suite(agent={"file": "request.json", "ask": "Old words"}, system=None, tools=None, cases=cases)
    return page_of(project, "run")


def confirmed_distractors(project, provider):
    provider.script = lambda seen: (
        call("trace") if "trace" in seen.tools and "Where" in seen.ask else always_right(seen)
    )
    project.suite(distractors=[tool("trace")])
    return page_of(project, "run", "--confirm")


def nothing_recorded(project, provider):
    project.suite()
    return page_of(project, "replay", code=3)


def every_wire(project, provider):
    """A shuffled suite with wordings, a history and distractors, on each wire format."""
    history = [{"user": "Hi."}, {"call": "get_order", "with": {"id": 2**60}, "result": "Sent."}]
    cases = [{"id": "asked", "ask": ['Say "$&"\\ </script>', f"{ARABIC}\n{REVERSED}"], "expect": "none"}]
    cases.append({"id": "later", "ask": "And now?", "history": history, "expect": "none"})
    models = [{"model": f"{name}/m", "name": name, "params": {"temperature": 0.5}} for name in PROVIDERS.values()]
    provider.script = lambda seen: text()
    project.suite(cases=cases, models=models, order="shuffled", repeats=2, distractors=[tool("a"), tool("b")])
    return page_of(project, "run", "--condition", "distractors")
