import pytest

from staffdesk.errors import Conflict, NotFound
from staffdesk.hr.desk import Desk
from staffdesk.hr.roles import list_people, name_admin, name_manager
from staffdesk.persistence.tables import hr

PEOPLE = ("ann", "bob", "meg", "ceo", "hal")
READS = {"ann": "ann", "meg": "ann bob meg", "ceo": "ann bob meg ceo", "hal": " ".join(PEOPLE)}


@pytest.mark.parametrize("tool", ["get_attendance", "get_leave", "get_overtime"])
def test_people_read_themselves_and_those_below_and_an_admin_reads_all(office, tool):
    for reader, allowed in READS.items():
        for subject in PEOPLE:
            result = office.ask(tool, by=reader, employee=subject)
            if subject in allowed:
                assert result["employee"] == subject.title()
            else:
                assert list(result) == ["error"]
                assert result["error"]["code"] == "not_your_record"


def test_someone_with_nobody_below_has_no_team(office):
    assert office.ask("get_attendance", employee="team")["error"]["code"] == "no_team"


def test_a_leaver_is_served_through_their_last_day_and_no_longer(office):
    office.hire("lee", left_on="2027-01-06")
    assert "balances" in office.ask("get_leave", by="lee")
    office.travel_to("2027-01-07")
    assert office.ask("get_leave", by="lee")["error"]["code"] == "not_on_staff"
    assert office.ask("find_people", query="Lee")["people"] == []


def test_namesakes_are_never_merged(office):
    office.hire("0027", name="陈一舟", department="研发部")
    office.hire("0105", name="陈一舟", department="生产部")
    with pytest.raises(Conflict, match=r"0027 陈一舟 研发部; 0105 陈一舟 生产部"):
        office.desk.identify("陈一舟")
    assert office.desk.identify("陈一舟（0105）").id == "0105"
    assert len(office.ask("find_people", query="陈一舟")["people"]) == 2


def test_someone_is_identified_by_any_key_but_the_identity_card(office):
    office.hire("LinZhiXia", name="林知夏", alias="Lin Zhixia", employee_no="0012")
    with office.database.writing() as connection:
        for kind, value in ("email", "lin@example.com"), ("id_card", "abc123"):
            key = {"kind": kind, "value": value, "person_id": "LinZhiXia"}
            connection.execute(hr.person_keys.insert(), key)
    for typed in ("0012", " Lin@Example.com", "林知夏", "lin zhixia", "林知夏 (Lin Zhixia)"):
        assert office.desk.identify(typed).id == "LinZhiXia"
    for typed in ("abc123", "", "林", "%"):
        with pytest.raises(NotFound):
            office.desk.identify(typed)


def test_a_cycle_in_an_imported_roster_hangs_nothing(office):
    office.hire("yin", manager_id="yang")
    office.hire("yang", manager_id="yin")
    assert "error" in office.ask("get_leave", employee="yin")
    assert office.ask("get_leave", by="yin", employee="team")["team_size"] == 1


def test_the_directory_shows_work_contacts_and_only_ones_own_dates(office):
    office.hire("sue", department="Sales", title="Manager", manager_id="ceo", phone="8001")
    sue = {"name": "Sue", "department": "Sales", "title": "Manager", "manager": "Ceo"}
    for query in ("sue", "SALES", "sales manager"):
        assert office.ask("find_people", query=query)["people"] == [
            sue | {"phone": "8001", "id": "sue"}
        ]
    assert office.ask("find_people")["people"][0]["hired_on"] == "2020-01-01"
    assert office.ask("find_people", query="我的上级")["people"][0]["name"] == "Meg"
    assert office.ask("find_people", query="%")["people"] == []


def test_a_role_takes_effect_at_once(office):
    name_admin(office.desk, "Ann")
    assert "error" not in office.ask("get_leave", employee="ceo")
    name_admin(office.desk, "Ann", admin=False)
    assert "error" in office.ask("get_leave", employee="ceo")


@pytest.mark.parametrize("manager", ["ann", "meg", "ceo"])
def test_a_manager_who_would_be_above_themselves_is_refused_and_nothing_changes(office, manager):
    before = list_people(office.desk)
    with pytest.raises(Conflict, match="above themselves"):
        name_manager(office.desk, ["hal", "ceo"], manager)
    assert list_people(office.desk) == before


def test_a_leaver_gets_no_role(office):
    office.hire("lee", has_left=True)
    with pytest.raises(Conflict, match="has left"):
        name_manager(office.desk, ["ann"], "lee")


def test_roles_are_not_set_here_when_people_come_from_elsewhere(office):
    with pytest.raises(Conflict, match="own HR system"):
        name_admin(Desk(office.database, office.desk.company, source=object()), "ann")
