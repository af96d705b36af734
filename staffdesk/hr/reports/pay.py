"""The caller's own payslip."""

from decimal import Decimal

from staffdesk.hr.figures import Report, report
from staffdesk.hr.reports.enquiry import Enquiry
from staffdesk.hr.workdays import Span

_LATEST = ("latest", "last", "recent", "most recent", "最近", "最新", "最近一次", "上次")


def payslip(enquiry: Enquiry, month: str | None) -> Report:
    payslips = {payslip.month: payslip for payslip in enquiry.access.payslips()}
    latest = max(payslips, default=None)
    if month and month.strip().casefold() not in _LATEST:
        span = enquiry.reading.month(month)
    else:
        span = Span.month_of(latest or enquiry.today)
    if span.start not in payslips:
        return enquiry.no_data("pay", span) | report(latest_month=latest and f"{latest:%Y-%m}")

    slip, before = payslips[span.start], payslips.get(Span.month_of(span.start, -1).start)
    lines, earlier = dict(slip.lines), dict(before.lines if before else ())
    return report(
        employee=enquiry.name(enquiry.access.me),
        month=f"{slip.month:%Y-%m}",
        net_pay=slip.net_pay,
        note=enquiry.say("pay.net_unknown") if slip.net_pay is None else None,
        currency=enquiry.desk.company.currency,
        gross_pay=slip.gross_pay,
        net_pay_change=_change(slip.net_pay, before.net_pay if before else None),
        lines=[
            report(name=name, amount=amount, change=_change(amount, earlier.get(name)) or None)
            for name, amount in slip.lines
        ],
        new_lines=[name for name in lines if before and name not in earlier],
        lines_gone=[name for name in earlier if name not in lines],
        compared_with=before and f"{before.month:%Y-%m}",
        source=slip.source,
        data_through=Span.month_of(max(payslips)).end,
    )


def _change(now: Decimal | None, before: Decimal | None) -> Decimal | None:
    return None if now is None or before is None else now - before
