"""Handbook passages to cite, as many as fit a budget of tokens."""

from collections.abc import Callable
from dataclasses import asdict, replace

import orjson

from staffdesk.hr.figures import Report, report
from staffdesk.hr.reports.enquiry import Enquiry

TOKENS = 1500
_LONGEST_QUERY = 1000
_FRAME = 30  # the tokens around the list of passages


def policy(enquiry: Enquiry, query: str, count_tokens: Callable[[str], int]) -> Report:
    found = enquiry.desk.handbook.search(query[:_LONGEST_QUERY])
    if not found:
        note = enquiry.say("policy.no_documents" if found is None else "policy.no_match")
        return {"passages": [], "note": note}

    passages: list[Report] = []
    room = TOKENS - _FRAME
    for passage in found:
        while True:
            cited = report(**asdict(passage))
            cost = count_tokens(orjson.dumps(cited).decode())
            if cost <= room or passages or len(passage.text) < 2:
                break
            # The best passage is cut rather than left out.
            passage = replace(
                passage, text=passage.text[: len(passage.text) * room // cost - 2] + "…"
            )
        if cost <= room:
            passages.append(cited)
            room -= cost
    newest = enquiry.desk.handbook.imported_on({str(cited["document"]) for cited in passages})
    return report(passages=passages, source="policy documents", data_through=newest)
