"""The eight tools. Their docstrings are sent with every model call, so each word is paid for."""

from typing import Annotated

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

# Code reads dates better than a model works them out, so each example is in the user's words.
Month = Annotated[Words, "As the user said it: last month, 上个月, July, 七月, this month"]
PayMonth = Annotated[Words, "As the user said it: latest, last month, 上个月, July, 七月"]
FirstDay = Annotated[Words, "As the user said it: tomorrow, 下周三, this Friday, 3月5日, 明天下午"]
LastDay = Annotated[Words, "As the user said it"]
Period = Annotated[Words, "The period as the user said it: next month, this year, 春节, 这周六"]
Whose = Annotated[Words, 'A name, or "team"']
Who = Annotated[Words, 'A name, department, title, or "me"']
RequestId = Annotated[Words, "Id of a request to withdraw"]


def hr_tools(desk: Desk) -> list[BaseTool]:
    """The functions block; the toolbox runs each call in a thread."""

    def by(caller: Caller) -> Enquiry:
        return Enquiry.of(desk, caller.employee_id, caller.now, caller.language)

    def get_attendance(caller: SignedIn, month: Month = None, employee: Whose = None) -> Report:
        """Get attendance records: days present, lateness, missed punches. 查考勤、迟到、缺卡"""
        return attendance(by(caller), month, employee)

    def get_leave(caller: SignedIn, year: Words = None, employee: Words = None) -> Report:
        """Get the leave balance and the status of leave requests. 查年假、调休余额和请假记录"""
        return leave(by(caller), year, employee)

    def request_leave(
        caller: SignedIn,
        leave_type: Words = None,
        start: FirstDay = None,
        end: LastDay = None,
        reason: Words = None,
        hours: Hours = None,
        start_half: HalfDay = None,
        end_half: HalfDay = None,
        cancel: RequestId = None,
    ) -> Report:
        """Apply for leave or time off. 申请请假. Most requests need only leave_type and start."""
        who, now, language = caller.employee_id, caller.now, caller.language
        if cancel:
            draft = desk.leave.draft_cancellation(who, cancel, now, language)
        else:
            wish = Wish(leave_type, start, end, start_half, end_half, hours, reason)
            draft = desk.leave.draft(who, wish, now, language)
        # Last, where a small model heeds it: it has called a draft "approved".
        return {"action": draft, "note": say(language, "leave.not_filed")}

    def get_overtime(caller: SignedIn, month: Month = None, employee: Words = None) -> Report:
        """Get overtime hours and overtime pay. 查加班时长、加班费"""
        return overtime(by(caller), month, employee)

    def get_payslip(caller: SignedIn, month: PayMonth = None) -> Report:
        """Get the user's own payslip, never a colleague's. 查本人工资、个税、社保"""
        return payslip(by(caller), month)

    def find_people(caller: SignedIn, query: Who = None) -> Report:
        """Look up colleagues, email, phone, the user's manager, profile and hire date. 查同事、上级、联系方式"""  # noqa: E501
        return people(by(caller), query)

    def search_policy(caller: SignedIn, query: Text) -> Report:
        """Search the company handbook: rules, what is allowed, how to do something. 查公司制度、规定、标准、流程"""  # noqa: E501
        return policy(by(caller), query, count_tokens)

    def get_calendar(caller: SignedIn, start: Period = None, end: Words = None) -> Report:
        """Get public holidays and working days. 查节假日放假安排、补班、工作日"""
        return working_days(by(caller), start, end)

    reading = (get_overtime, get_payslip, find_people, search_policy, get_calendar)
    return [tool(function) for function in (get_attendance, get_leave, request_leave, *reading)]
