import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from intents.reading.dates import end_named
from intents.reading.days import EndError, Fault

ZONE = ZoneInfo("Asia/Shanghai")
# A Wednesday, when it is still Tuesday in UTC.
NOW = datetime(2026, 12, 30, 7, 30, tzinfo=ZONE).astimezone(UTC)
ENDS = {
    "01-04 23:59": "till Monday|MON|next monday|mon.|到下周一|下週一|下个星期一为止|next week",
    "01-04 00:00": "before Monday|下周一之前|周一前",
    "01-01 23:59": "through Friday|this fri|到周五|礼拜五|friday EOD|后天|the 1st|Fri, Jan 1",
    "01-05 23:59": "until Jan 5|5 January|January 5th, 2027|the 5th of jan|2027-01-05|2027/1/5"
    "|20270105|5-Jan-2027|1月5日|一月五号|２０２７年１月５日|5号|`Jan. 5`|Tuesday next week",
    "01-15 23:59": "1/15|15/1|15.01.2027|1/15/27|十五号",
    "01-06 23:59": "until Wednesday",
    "12-30 23:59": "through Wednesday|today|tonight|EOD|the rest of the day|midnight|今晚",
    "12-31 23:59": "tomorrow|end of the month|month-end|end of year|月底|明天|Dec 31",
    "01-03 23:59": "over the weekend|this week|the rest of the week|周末",
    "01-31 23:59": "the end of January|1月底",
    "12-30 09:30": "for 2 hours|2h|two hours|the next 2 hrs|1h60m|两个小时|2小時|9:30|九点半",
    "12-30 08:00": "half an hour|半小时|30 min|8am",
    "12-30 15:00": "3pm|3 P.M.|15:00|3:00|下午三点|Wednesday 3pm|7am UTC|2026-12-30T07:00:00Z",
    "12-31 02:00": "02:00|2am|凌晨2点",
    "12-31 12:00": "tomorrow morning|noon tomorrow|明天中午|明早",
    "01-01 17:00": "Friday 5pm|5pm on Friday|friday at 5:00|周五下午5点|2027-01-01 17:00"
    "|2027-01-01T17:00|2027-01-01T10:00:00+01:00|Friday 1am PT",
    "01-04 10:00": "周一10点|周一十点|下周一上午十点",
    "01-02 07:30": "3d|for 3 more days|三天|3天内",
}


@pytest.mark.parametrize(("expected", "spellings"), ENDS.items())
def test_an_end_is_read_in_the_zone(expected, spellings):
    read = {each: end_named(each, NOW, ZONE).astimezone(ZONE) for each in spellings.split("|")}
    assert {each: f"{end:%m-%d %H:%M}" for each, end in read.items()} == dict.fromkeys(
        read, expected
    )
    assert all(NOW < end < NOW + timedelta(days=40) for end in read.values())


@pytest.mark.parametrize(
    ("fault", "spellings"),
    [
        (Fault.AMBIGUOUS, "1/5|02/03/2027|next Friday|Monday Jan 5"),
        (Fault.PAST, "Dec 1|2020-01-05|本周一|today 6am"),
        (Fault.UNREADABLE, "|after the audit|Feb 30|25:00|5|March|审计结束前|3pm XYZ|" + "9" * 99),
    ],
)
def test_what_is_no_one_future_time_is_refused(fault, spellings):
    for each in spellings.split("|"):
        with pytest.raises(EndError) as refusal:
            end_named(each, NOW, ZONE)
        assert (each, refusal.value.fault) == (each, fault)


def test_hours_are_elapsed_and_days_are_the_calendars_when_clocks_change():
    zone = ZoneInfo("Europe/Berlin")
    now = datetime(2027, 3, 28, 1, tzinfo=zone)
    assert end_named("2h", now, zone) == datetime(2027, 3, 28, 2, tzinfo=UTC)
    assert end_named("Monday 9am", now, zone) == datetime(2027, 3, 29, 7, tzinfo=UTC)


def test_any_mix_of_words_gives_a_later_time_or_a_refusal():
    chance = random.Random(4)
    words = " ".join(ENDS.values()).replace("|", " ").split() + list("0:-/.点半十²٣") + ["9999"]
    for _ in range(3000):
        text = chance.choice(["", " "]).join(chance.sample(words, chance.randint(1, 3)))
        try:
            end = end_named(text, NOW, ZONE)
        except EndError:
            continue
        assert end > NOW
