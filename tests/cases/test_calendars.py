"""The calendar mechanisms' expected values, checked against datetime, calendar and dateutil."""

import calendar
import re
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from support.oracle import oracle


def read_date(text):
    assert re.fullmatch(r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}", text)
    return datetime.strptime(text, "%Y-%m-%d").date()


@oracle("year-loop-stalls-on-day-366")
def test_year_and_day(count):
    assert type(count) is int and count <= 1_000_000
    day = date(1979, 12, 31) + timedelta(days=count)
    if day.year < 1980:
        raise ValueError("before the clock's first day")
    return day.year, day.timetuple().tm_yday


@oracle("leap-day-has-no-anniversary")
def test_expiry(issued, years):
    assert type(years) is int and int(issued[:4]) + years <= 9999
    start = read_date(issued)
    end = start + relativedelta(years=years)
    if end <= start:
        raise ValueError("no term")
    return end.isoformat()


@oracle("week-label-takes-calendar-year")
def test_week_label(text):
    assert 1001 <= int(text[:4]) <= 9998
    year, week, _ = read_date(text).isocalendar()
    return f"{year}-W{week:02}"


@oracle("offset-sign-misses-the-minutes")
def test_offset_minutes(text):
    # strptime also takes seconds, which the contract refuses: no fixture may rest on them.
    assert len(text.replace(":", "")) <= len("+HHMM")
    return datetime.strptime(text, "%z").utcoffset() // timedelta(minutes=1)


@oracle("last-sunday-taken-as-fourth")
def test_last_weekday(year, month, weekday):
    assert 1000 <= year <= 9998
    weeks = calendar.Calendar().monthdayscalendar(year, month)
    days = [date(year, month, day) for week in weeks for day in week if day]
    # ctime() names days in English in every locale; max() refuses a name that matches none.
    return max(day for day in days if day.ctime().split()[0] == weekday).isoformat()
