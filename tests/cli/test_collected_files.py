import json

from apstudio.model.tables import Table
from tests.collected_files import REFUSALS, check_maps, check_table, collected_files


def test_every_collected_file_is_read_or_refused_for_its_reason(cli, public_data):
    for path, expected in collected_files(public_data):
        is_map = expected.get("kind") == "map"
        done = cli(*(("map", "show") if is_map else ("table",)), path, "--json")
        if path.name in REFUSALS:
            assert done.status == 2
            assert REFUSALS[path.name] in done.err.replace(str(path), "")
            continue
        assert done.status == 0, done.err
        found = json.loads(done.out)
        if is_map:
            check_maps([(each["concepts"], each["links"]) for each in found["maps"]], expected)
        else:
            named = found["options"]["names"] is not False
            check_table(Table(tuple(found["columns"]), tuple(map(tuple, found["rows"])), named), expected)
