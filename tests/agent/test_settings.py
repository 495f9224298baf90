import pytest

from agent.errors import SettingsError
from agent.settings import FILE_NAME, load_settings
from agent.strategies import RepairOptions, parse_constraints
from eventb.home import config_folder

LOCAL = "http://127.0.0.1:9/v1"  # These tests only read settings: nothing is sent.


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def write(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE_NAME).write_text(text, encoding="utf-8")


def test_flags_come_before_the_environment_the_project_and_the_users_file(project, monkeypatch):
    write(config_folder(), "max_turns = 4\nmax_tokens = 4\nreply_tokens = 4\ncontext_tokens = 4")
    write(project, "max-turns = 3\nmax_tokens = 3\nreply_tokens = 3")
    monkeypatch.setenv("EVENTB_REPAIR_MAX_TURNS", "2")
    monkeypatch.setenv("EVENTB_REPAIR_MAX_TOKENS", "2")
    got = load_settings({"max_turns": 1}, project)
    assert (got.max_turns, got.max_tokens, got.reply_tokens, got.context_tokens) == (1, 2, 3, 4)
    assert got.sources["max_tokens"] == "EVENTB_REPAIR_MAX_TOKENS"


@pytest.mark.parametrize("where", [".", ".."])
def test_a_file_that_came_with_a_project_cannot_say_where_it_is_sent(project, where, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    write(project / where, f'base_url = "{LOCAL}"\nmodel = "theirs"')
    settings = load_settings({}, project)
    assert (settings.base_url, settings.model, len(settings.warnings)) == (None, None, 2)
    assert RepairOptions().chosen_strategy(settings) == "symbolic"


def test_it_may_name_the_model_of_the_users_own_endpoint(project):
    write(config_folder(), f'base_url = "{LOCAL}"')
    write(project, 'model = "theirs"')
    settings = load_settings({}, project)
    assert (settings.model, settings.endpoint, settings.protocol) == ("theirs", LOCAL, "chat")


def test_a_key_alone_configures_no_llm(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    options = RepairOptions()
    assert options.chosen_strategy(options.llm()) == "symbolic"
    assert "sk-not" not in repr(options.llm())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "agent"}, "no LLM is configured"),
        ({"model": "m"}, "needs OPENAI_API_KEY"),
        ({"model": "m", "base_url": "localhost:1"}, "--base-url: base_url must be a URL"),
        ({"model": "m", "base_url": "http://127.0.0.1:0"}, "must be a URL"),
        ({"model": "m", "base_url": "http://127.0.0.1:port"}, "must be a URL"),
        ({"model": "m", "base_url": "http:127.0.0.1"}, "must be a URL"),
        ({"model": " "}, "must be a name"),
        ({"model": 3}, "must be a name"),
        ({"model": "m", "api": "talk"}, "must be one of chat, responses"),
        ({"model": "m", "max_turns": True}, "a whole number"),
        ({"model": "m", "max_turns": 2.5}, "a whole number"),
        ({"model": "m", "llm_timeout": "inf"}, "above 0"),
        ({"model": "m", "max_turns": 0}, "above 0"),
        ({"model": "m", "llm_timeout": float("nan")}, "above 0"),
        ({"strategy": "clever"}, "--strategy must be one of"),
        ({"constraints": parse_constraints("C1,C4")}, "--constraints takes"),
        ({"by_kind": True}, "option of --strategy paper"),
    ],
)
def test_a_wrong_setting_is_named(project, options, message):
    with pytest.raises(SettingsError, match=message):
        chosen = RepairOptions(**options)
        chosen.chosen_strategy(chosen.llm())


def test_a_broken_file_is_named_and_a_key_in_one_is_not_read(project):
    write(project, "model = ")
    with pytest.raises(SettingsError, match=FILE_NAME):
        load_settings({}, project)
    write(project, 'api_key = "sk-not-a-real-key"')
    settings = load_settings({}, project)
    assert settings.api_key is None and "api_key is not a setting" in settings.warnings[0]


def test_a_password_in_the_url_is_never_shown(project):
    settings = load_settings({"base_url": "http://me:long-password@127.0.0.1:9/v1?k=1"})
    assert settings.public()["base_url"] == LOCAL


@pytest.mark.parametrize("own", ["", f'base_url = "{LOCAL}/own"'])
def test_a_project_cannot_start_sending_itself_to_the_environments_url(project, monkeypatch, own):
    monkeypatch.setenv("OPENAI_BASE_URL", LOCAL)
    write(config_folder(), own)
    write(project, 'model = "theirs"')
    settings = load_settings({}, project)
    assert settings.model is None and "confirm it with --model" in settings.warnings[0]
    assert load_settings({}, project, llm_wanted=True).model == "theirs"
    assert load_settings({"base_url": LOCAL}, project).model == "theirs"
