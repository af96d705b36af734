"""Working days, holidays and make-up workdays between two dates."""

from staffdesk.errors import Invalid
from staffdesk.hr.figures import Report, report, weekday
from staffdesk.hr.reports.enquiry import Enquiry
from staffdesk.hr.workdays import DAY, Break, Span

_LONGEST = 3 * 366


def working_days(enquiry: Enquiry, start: str | None, end: str | None) -> Report:
    """By default this month. With an end alone, from today."""
    calendar, language, today = enquiry.desk.calendar, enquiry.language, enquiry.today
    if start:
        span = enquiry.reading.span(start)
    else:
        span = Span(today, today) if end else Span.month_of(today)
    if end:
        span = Span(span.start, enquiry.reading.after(span.start).span(end).end)
    if span.length < 1:
        raise Invalid("ends_before_start", start=span.start, end=span.end)
    if span.length > _LONGEST:
        raise Invalid("range_too_long", limit=_LONGEST)

    breaks = calendar.breaks(span, language)
    ahead = Span(span.end + DAY, span.end + 366 * DAY)
    coming = [] if breaks and start else calendar.breaks(ahead, language)
    following = next((holiday for holiday in coming if holiday not in breaks), None)
    reaches = Span(span.start, following.span.end if following else span.end)
    workdays, unpublished = len(calendar.workdays(span)), calendar.unpublished(span)
    notes = (enquiry.say("calendar.provisional", year=y) for y in calendar.unpublished(reaches))
    return report(
        working_days=workdays,
        start=span.start,
        start_weekday=weekday(span.start, language),
        end=span.end,
        end_weekday=weekday(span.end, language),
        days_off=span.length - workdays,
        provisional=bool(unpublished) or None,
        note=" ".join(notes),
        holidays=[_holiday(holiday) for holiday in breaks],
        make_up_workdays=calendar.make_up_workdays(span),
        next_holiday=following and _holiday(following),
        source=f"calendar {enquiry.desk.company.country}",
    )


def _holiday(holiday: Break) -> Report:
    return report(
        name=holiday.name,
        **holiday.span._asdict(),
        length_days=holiday.span.length,
        statutory=list(holiday.statutory),
    )
