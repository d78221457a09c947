def test_run_with_save_keeps_the_comments(cli, project):
    path = project("def main():\n    return 1", more="# mine\n")
    assert cli("run", path, "--seed", 77, "--save").status == 0
    text = path.read_text(encoding="utf-8")
    assert "seed = 77" in text
    assert "# mine" in text
