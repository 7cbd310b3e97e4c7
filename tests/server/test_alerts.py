import hmac
import json

from watching import NOTIFY, assert_failing, assert_recovers, impatient

from support import ALERT_SECRET, article, event, eventually, signed, tree

DROP = {
    "id": "1",
    "event_type": "traffic_drop",
    "severity": "high",
    "site_url": "sc-domain:example.com",
    "occurred_at": "2026-10-12T06:00:04.183Z",
    "title": "Traffic drop",
    "text": "Clicks fell. $(touch injected) \x1b[2J",
    "payload": {"fields": [{"label": "Current", "value": "1,543"}], "table": None},
}
REPORT = {
    "event_type": "some_new_report",
    "occurred_at": "2026-10-13T06:00:00Z",
    "title": "Weekly report",
    "payload": {"table": {"columns": ["Query", "Clicks"], "rows": [["calendar", 12]]}},
}


def alert_request(alert, secret=ALERT_SECRET):
    body = json.dumps(alert).encode()
    digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {"x-autopseo-signature": f"sha256={digest}"}, body


def test_neither_signature_scheme_stands_in_for_the_other(site):
    assert site.receiver.deliver(*signed(DROP, ALERT_SECRET), "alert").status == 401
    assert site.receiver.deliver(*signed(DROP), "alert").status == 401
    assert site.receiver.deliver(*alert_request(event("ping"))).status == 401
    assert site.receiver.deliver(*alert_request(DROP), "alert").status == 200


def test_an_alert_that_cannot_be_kept_is_trouble_until_it_could_be(site, serve):
    site.configure(NOTIFY)
    in_the_way = site.write("private/alerts", "")
    server = serve(site, "--no-build", command=impatient())
    headers, body = alert_request(DROP)
    assert server.client.post("/hooks/alerts", content=body, headers=headers).status_code == 503
    assert_failing(site, server, "receiver", "Not a directory")
    in_the_way.unlink()
    assert_recovers(site, server)
    assert not in_the_way.exists()


def test_alerts_are_shown_once_newest_first_and_stay_private(site, serve):
    site.configure('notify = "cat >> told.jsonl"')
    server = serve(site)
    for alert in (DROP, REPORT, DROP | {"id": "2"}, DROP | {"text": "Worse."}):
        headers, body = alert_request(alert)
        assert server.client.post("/hooks/alerts", content=body, headers=headers).is_success
    server.publish(article())
    server.shows("/answers/one")
    shown = site.run("alerts").stdout
    assert shown.count("Traffic drop") == 2
    assert shown.index("Query     Clicks\n  calendar  12") < shown.index("Current  1,543")
    assert "\x1b" not in shown
    assert json.loads(site.run("alerts", "--json").stdout)[0] == REPORT
    told = site.root / "told.jsonl"
    eventually(lambda: told.exists() and told.read_text().count("\n") == 3)
    assert json.loads(told.read_text().splitlines()[0])["text"] == DROP["text"]
    assert not (site.root / "injected").exists()
    assert not any(b"1,543" in data for data in tree(site.output).values())
