"""The eight tools. Their docstrings are sent with every model call, so each word is paid for."""

from langchain_core.tools import BaseTool, tool

from staffdesk.hr.desk import Desk
from staffdesk.hr.figures import Report
from staffdesk.hr.leave.requests import Wish
from staffdesk.hr.reports.attendance import attendance
from staffdesk.hr.reports.enquiry import Enquiry
from staffdesk.hr.reports.leave import leave
from staffdesk.hr.reports.overtime import overtime
from staffdesk.hr.reports.pay import payslip
from staffdesk.hr.reports.people import people
from staffdesk.hr.reports.policy import policy
from staffdesk.hr.reports.working_days import working_days
from staffdesk.llm.tokens import count_tokens
from staffdesk.texts import say
from staffdesk.tools.arguments import HalfDay, Hours, Text, Words
from staffdesk.tools.caller import Caller, SignedIn


def hr_tools(desk: Desk) -> list[BaseTool]:
    """The functions block; the toolbox runs each call in a thread."""

    def by(caller: Caller) -> Enquiry:
        return Enquiry.of(desk, caller.employee_id, caller.now, caller.language)

    def get_attendance(caller: SignedIn, month: Words = None, employee: Words = None) -> Report:
        """考勤/迟到/缺卡 Attendance. month: YYYY-MM or the user's words. employee: only for someone else, or "team"."""  # noqa: E501
        return attendance(by(caller), month, employee)

    def get_leave(caller: SignedIn, year: Words = None, employee: Words = None) -> Report:
        """年假/调休余额、请假记录 Leave balance, days left, status of requests."""
        return leave(by(caller), year, employee)

    def request_leave(
        caller: SignedIn,
        leave_type: Words = None,
        start: Words = None,
        end: Words = None,
        start_half: HalfDay = None,
        end_half: HalfDay = None,
        hours: Hours = None,
        reason: Words = None,
        cancel: Words = None,
    ) -> Report:
        """请假/撤销 Draft a leave request. start, end: copy the user's words (下周三, this Friday) or ISO dates. Halves, hours: only for part of a day. cancel: a request id."""  # noqa: E501
        who, now, language = caller.employee_id, caller.now, caller.language
        if cancel:
            draft = desk.leave.draft_cancellation(who, cancel, now, language)
        else:
            wish = Wish(leave_type, start, end, start_half, end_half, hours, reason)
            draft = desk.leave.draft(who, wish, now, language)
        return {"note": say(language, "leave.not_filed"), "action": draft}

    def get_overtime(caller: SignedIn, month: Words = None, employee: Words = None) -> Report:
        """加班时长、加班费 Overtime hours and pay."""
        return overtime(by(caller), month, employee)

    def get_payslip(caller: SignedIn, month: Words = None) -> Report:
        """工资/实发/个税/社保 The user's own salary, latest by default."""
        return payslip(by(caller), month)

    def find_people(caller: SignedIn, query: Words = None) -> Report:
        """找同事/上级/联系方式 Colleagues by name, department or title. No query: own profile and manager."""  # noqa: E501
        return people(by(caller), query)

    def search_policy(caller: SignedIn, query: Text) -> Report:
        """制度/规定/报销/福利 Search the company handbook for rules."""
        return policy(by(caller), query, count_tokens)

    def get_calendar(caller: SignedIn, start: Words = None, end: Words = None) -> Report:
        """节假日/放假/补班 Public holidays, working days. start: a date, month or holiday."""
        return working_days(by(caller), start, end)

    reading = (get_overtime, get_payslip, find_people, search_policy, get_calendar)
    return [tool(function) for function in (get_attendance, get_leave, request_leave, *reading)]
