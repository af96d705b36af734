"""Every layout that is recognised, as data. A new export is a few lines here.

A field lists patterns for its header, the best first. They are matched against the header in lower
case with no spaces, punctuation or unit, both alone and joined to the header above it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from staffdesk.hr.importing.batch import Batch
from staffdesk.hr.importing.readers import approvals, attendance, balances, clock, payroll, roster
from staffdesk.hr.importing.table import Fields, Table


@dataclass(frozen=True)
class Layout:
    name: str
    kind: str
    read: Callable[[Batch, list[Table]], None]
    """Is given all of a file's tables that bear this layout's name."""
    fields: Fields
    needs: str
    """The fields by which it is recognised: `a|b` is either, and `!a` must be absent."""
    beside: tuple[str, ...] = ()
    """Sheets of the same export that only repeat it."""
    vendor: bool = False
    """Whatever else is in its workbook was added by hand."""


WHO = {
    "name": "(发起人|员工|申请人|人员)?(姓名|名字) 申请人 员工 (employee|staff|full)?name",
    "employee_no": "(发起人|员工|申请人)?工号 (员工|人员|职工|职员|雇员)(编号|编码|号|id)"
    " (employee|emp|staff|personnel)(id|no|number|code)",
    "dingtalk": "(发起人|员工|钉钉|dingtalk)?userid 钉钉(id|账号)",
    "wecom": "(企业微信|企微|申请人)(账号|帐号|id|userid) wecom(id|account)?",
    "clock": "考勤机?(号|号码|编号|id) 登记号码? (clock|badge|device|enroll)(id|no|number) acno",
    "email": "(工作|企业|公司)邮箱 (work|company)email (电子)?邮箱(地址)? 电子邮件 email(address)?",
    "id_card": "身份证件?(号|号码)? 证件号码? (national|resident)?idcard(no|number)? nationalid"
    " idnumber",
}
"""How a row names its person. A row of headers has at least one of these."""

_PERSON = WHO | {
    "employee_no": f"{WHO['employee_no']} id",
    "given_name": "(first|given)name",
    "family_name": "(last|family|sur)name",
    "department": "(发起人|申请人|所属|所在|主)?部门(名称)? department(name)? dept",
    "title": "(岗位|职位|职务)(名称)? jobtitle position",
}
_DAY = "(考勤|出勤|打卡|工作)?日期 (attendance|work)?date day"
_START = "(请假|休假|加班)?(开始|起始)(时间|日期)? start(date|time)? from(date)?"
_END = "(请假|休假|加班)?(结束|截止|终止)(时间|日期)? end(date|time)? to(date)? until"
_LEAVE_TYPE = "(请假|假期|休假)(类型|类别|种类|名称) 假别 leave(type|name) typeofleave"

_DAILY = _PERSON | {
    "day": _DAY,
    "shift": "班次 shift",
    "in": "考勤概况最早 (?!外出).*最早(打卡)?(时间)? (上班|签到)[1-3]?(打卡)?(时间)? 第.时段上班"
    " (clock|check|time|first|punch)?in(time)? .*onduty",
    "out": "考勤概况最晚 (?!外出).*最晚(打卡)?(时间)? (下班|签退)[1-3]?(打卡)?(时间)? 第.时段下班"
    " (clock|check|time|last|punch)?out(time)? .*offduty",
    "result": "考勤(结果|状态) 出勤(状态|情况) (上班|下班)[1-3]?打卡(结果|状态) 状态"
    " (attendance)?status attendance result",
    "due": "应出勤(天数)? 应到",
    "present": "(实际)?出勤(天数)? 实到 (days)?present(days)?",
    "rest": "休息天数",
    "worked": "(实际)?(工作|出勤)时长 工时 hoursworked (work|worked|working)(hours|minutes)",
    "late_count": "(严重)?迟到次数 latecount",
    "late": "(严重)?迟到(时长|时间|分钟数?)? late(time|minutes|mins?)? minuteslate",
    "absent_late": "旷工迟到(天数|次数)",
    "early_count": "早退次数 early(leave)?count",
    "early": "早退(时长|时间|分钟数?)? early(leave)?(minutes|mins?)? leaveearly minutesearly",
    "missing": "(上班|下班)?(缺卡|漏打卡)(次数)? miss(ing|ed)punch(es)?",
    "absent": "旷工天数 旷工次数 (是否)?(旷工|缺勤)(天数|时间)? absen(t|ce)(days)? daysabsent",
    "trip": "出差(时长|天数)? (business)?trip(days)?",
    "overtime": "加班总时长 (加班统计)?加班(时长|小时数?)? (overtime|ot)(hours)?",
    "overtime_by_kind": "(工作日|休息日|节假日)(加班)?(转|计为)?(加班费|调休)"
    " (工作日|休息日|节假日)加班",
    "leave_type": _LEAVE_TYPE,
    "leave": "请假(时长|天数|小时数?)? leave(days|hours)?",
}
# A time clock's software puts the times that were due beside the times that were punched.
_BESIDE_SCHEDULE = _DAILY | {
    "due_in": "上班时间 onduty",
    "in": "签到(时间)? 上班打卡时间 (clock|check)in(time)?",
    "out": "签退(时间)? 下班打卡时间 (clock|check)out(time)?",
}
_REQUEST = _PERSON | {
    "employee_no": WHO["employee_no"],  # a bare ID is the request's
    "number": "审批编号 (申请|审批|请假|加班)?单号 (申请|流程)编号"
    " (request|approval)(id|no|number)",
    "status": "(审批|申请|当前审批)?状态 (approval)?status",
    "outcome": "审批结果",
    "start": f"{_START} (请假|休假|加班)?日期 date",
    "end": _END,
    "start_half": "开始(时段|半天) starthalf",
    "end_half": "结束(时段|半天) endhalf",
    "length": "(请假|休假|加班)?(总?时长|天数|小时数?) (leave|overtime|ot)?(days|hours) overtime"
    " 加班 duration",
    "leave_type": _LEAVE_TYPE,
    "holiday": "是否法定假日",
    "day_kind": "加班类型 (day|overtime)type kindofday",
    "compensation": "加班核算方式 (加班)?补偿(方式)? compensation",
    "about_overtime": ".*(加班|overtime).* othours",
    "about_leave": ".*(请假|休假|leave).*",
}
_JOB = _PERSON | {"department_levels": "一级部门 二级部门 三级部门 四级部门 组别"}
_ROSTER = _JOB | {
    "title": f"{_PERSON['title']} title role",
    "alias": "英文名字? 英文姓名 别名 花名 englishname alias preferredname",
    "phone": "(工作|办公|公司)(电话|手机号?) 座机号? 分机号? (work|office)phone extension phone",
    "manager": "(直属|直接)?(上级|主管|领导|经理)(工号|编号|邮箱) manager(id|no|number|email)"
    " (直属|直接)?(上级|主管|领导|经理)(姓名)? 汇报(对象|上级) (line)?manager(name)? supervisor"
    " reportsto",
    "hired_on": "(当前公司)?入(职|司)(时间|日期|日)? (hire|join|joining|start)date hired(on)?"
    " dateof(hire|joining) joined(on)?",
    "tenure_from": "司龄段入职时间 连续司龄起算日",
    "career_from": "(首次)?参加工作(时间|日期|年月)? careerstart(date|ed|edon)? firstjob(date)?",
    "years_before": "入职前工龄年? 工前年限 prior(work)?years",
    "left_on": "(离职|退休)(时间|日期) 最后工作日 (leaving|termination|exit|end)date left(on)?"
    " lastday",
    "status": "(员工|在职|当前|人员|任职)?状态 (employment|employee)?status",
    "employed": "是否在职 (is)?active",
    "personal": "序号 性别 手机号?码? 联系(方式|电话) 出生.* 生日 年龄 学历 民族 备注 no gender"
    " mobile notes?",
    "figures": ".*(天数|次数|时长|金额|工资|余额|days|hours|amount|salary) (考勤)?日期 date",
}
_HISTORY = _JOB | {
    "start": "开始日期 startdate",
    "end": "结束日期 enddate",
    "employment": "一级部门 人员类型 用工公司 变动(原因|类型)",
    "hired_on": "入职(时间|日期)",  # then those are a contract's dates, on a roster
}
_PAY = _PERSON | {
    "month": "(工资|薪资|所属|计薪)?(月份|年月|期间) 所属期 (pay)?(month|period)",
    "year": "年份 年度 year",
    "gross": "(本月)?(工资)?应发(工资|薪资|金额|数)?(合计|总额|总计|小计)? 税前(工资|收入)(合计)?"
    " (total)?gross(pay|salary|amount)?",
    "net": "(本月|税后)?(工资)?实发(工资|薪资|金额|数)?(合计|总额|总计)?"
    " (实际发放|实付|实领|税后)(工资|金额) (?!.*累计).*实发.* net(pay|salary|amount)?"
    " takehome(pay)?",
    "account": ".*(卡号|账号|帐号|账户号|行号|编号|编码|电话|手机|证号|证件|序号|日期|时间).*"
    " .*(account|iban|routing|sortcode|bankcard|phone|mobile|ssn|date|acct).*"
    " .*(no|number|code) id (工资|银行)卡 (银行|工资|收款)账户",
    "joined": _ROSTER["hired_on"],
}
_CLOCK_PERSON = {
    "clock": f"{WHO['clock']} 工号 id",
    "name": WHO["name"],
    "department": _PERSON["department"],
}
_CLOCK_DAILY = {field: names for field, names in _DAILY.items() if field not in WHO} | _CLOCK_PERSON

CLOCK_REPORT = Layout(
    "clock_report",
    "attendance",
    clock.read_report,
    _CLOCK_DAILY | {"period": "第.时段上班 firsttimezoneonduty"},
    "day period late",
    beside=("考勤汇总", "Att. Stat."),
    vendor=True,
)
ATTLOG = Layout("zkteco_attlog", "attendance", clock.read_attlog, {"clock": "user", "at": "at"}, "")

LAYOUTS = (
    Layout(
        "dingtalk_attendance",
        "attendance",
        attendance.read,
        _DAILY | {"group": "考勤组", "approvals": "关联的审批单"},
        "dingtalk|group dingtalk|approvals day in|present|late_count",
        beside=("打卡时间", "原始记录", "月度汇总"),
        vendor=True,
    ),
    Layout(
        "wecom_daily",
        "attendance",
        attendance.read,
        _DAILY | {"wecom": "[账帐]号", "day": "时间 日期"},
        "wecom day in|late_count",
        beside=("打卡详情",),
        vendor=True,
    ),
    Layout(
        "feishu_attendance",
        "attendance",
        attendance.read,
        _DAILY,
        "day due present in result",
        vendor=True,
    ),
    CLOCK_REPORT,
    Layout(
        "dingtalk_approval",
        "approvals",
        approvals.read,
        _REQUEST | {"id": "数据id", "subject": "标题", "filed": "发起时间", "worker": "加班人"},
        "number status outcome start",
        vendor=True,
    ),
    Layout("payroll", "pay", payroll.read, _PAY, "net|gross !joined"),  # a roster may give salaries
    Layout("payroll", "pay", payroll.read, _PAY, "net|gross net|month"),
    Layout("attendance", "attendance", attendance.read, _BESIDE_SCHEDULE, "day due_in in out"),
    Layout(
        "attendance", "attendance", attendance.read, _DAILY, "day in|late|late_count|present|absent"
    ),
    Layout(
        "leave",
        "leave",
        approvals.read,
        _REQUEST | {"leave_type": f"{_LEAVE_TYPE} 类型 type", "balance": balances.REMAINING},
        "leave_type start about_leave|end !balance !about_overtime",
    ),
    Layout(
        "overtime",
        "overtime",
        approvals.read,
        _REQUEST,
        "start length about_overtime|compensation|day_kind",
    ),
    Layout(
        "punches",
        "attendance",
        clock.read_punches,
        _PERSON
        | {
            "wecom": f"{WHO['wecom']} [账帐]号",
            "day": _DAY,
            "at": "(实际)?(打卡|刷卡)(时间|记录) 日期时间 (punch|clock|check)(time|edat)? datetime"
            " timestamp",
            "result": "打卡(结果|状态)",
            "by_day": r"打卡时间\d+",
        },
        "at !by_day",
    ),
    Layout(
        "attendance",
        "attendance",
        attendance.read,
        _DAILY | {"says": "考勤(结果|状态) 出勤(状态|情况) attendance(status)?"},
        "day says",
    ),
    Layout(
        "leave_balance",
        "balances",
        balances.read,
        _ROSTER
        | {
            "balance": balances.BALANCE,
            "leave_type": f"{_LEAVE_TYPE} 类型 type",
            "unit": "单位 unit",
            "as_of": "(截至|截止|统计)(日期|时间)? asof(date)? 日期 date",
            "year": "年份 年度 year",
            "expires": "结转.*(到期|有效期|失效).* .*expir.*",
        },
        "balance",
    ),
    Layout("roster", "people", roster.read, _HISTORY, "start end employment !hired_on"),
    Layout("roster", "people", roster.read, _ROSTER, "hired_on|left_on|career_from|manager"),
    Layout(
        "roster",
        "people",
        roster.read,
        _ROSTER,
        "name|family_name status|department|title|email|employee_no !figures",
    ),
)
"""Tried in this order: a sheet is the first that it has the fields for."""
