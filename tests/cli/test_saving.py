from tests.cli.test_run import LEARNER


def test_a_save_without_resume_keeps_the_earlier_learning(cli, project):
    path = project(LEARNER)
    assert cli("run", path, "teach", "--save").err == ""
    done = cli("run", path, "teach", "--set", "name=dog", "--save")
    assert (done.status, "p.old-1.apstate" in done.err) == (0, True)
    assert cli("run", path.with_name("p.old-1.aps"), "--resume").out == "кот\n"


def test_a_save_that_drops_nothing_leaves_no_old_file(cli, project):
    path = project(LEARNER)
    for more in ([], [], ["--resume", "--set", "name=dog"]):
        assert cli("run", path, "teach", "--save", *more).err == ""
    assert not list(path.parent.glob("*.old-*"))
