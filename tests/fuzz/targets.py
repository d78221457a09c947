"""What is fuzzed. A target makes an input from its chance, writes it to `path` and uses it."""

import io
import json
import random
import tomllib
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tomli_w

import apstudio as ap
from apstudio.formats.projects.project_toml import dumps
from apstudio.networks.maps.kind import map_of
from tests.fuzz import mutating

TESTS = Path(__file__).parents[1]
PROJECT = Path(__file__).with_name("every_kind.aps")
QUIET = {"on_print": None, "on_warning": None}

MENTAL_MODELER_XML = b"""<?xml version="1.0"?><mentalmodeler><info><name>Farm</name></info><concepts>
<concept><id>1</id><name>Rain</name><x>1</x><y>2</y><group>0</group><notes>Wet</notes><relationships>
<relationship><id>2</id><name>Crops</name><influence>H+</influence></relationship></relationships></concept>
<concept><id>2</id><name>Crops</name></concept></concepts></mentalmodeler>"""
MENTAL_MODELER_TREE = {
    "info": {"name": "Farm", "description": "A farm"},
    "groupNames": {"0": "Weather"},
    "concepts": [
        {
            "id": "1",
            "name": "Rain",
            "x": 1,
            "y": 2,
            "group": 0,
            "relationships": [{"id": "2", "influence": 1}],
        },
        {"id": "2", "name": "Crops", "notes": "In tonnes", "relationships": []},
    ],
    "scenarios": [
        {"name": "Wet", "concepts": [{"id": "1", "name": "Rain", "selected": True, "influence": 1}]}
    ],
}


def try_seed(target, seed, folder):
    """Whether the input was taken. It raises anything but an error that names the place."""
    path = folder / "input.aps"
    path.with_suffix(".apstate").unlink(missing_ok=True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            target(random.Random(seed), path)
    except ap.Error as error:
        _check_message(error, path)
        return False
    return True


def _check_message(error, path):
    assert _names_its_place(error, path), f"no place in: {error}"
    assert len(str(error)) < 2000, f"too long to read: {error!s:.200}"


def _names_its_place(error, path):
    if isinstance(error, ap.ProgramError):
        return error.line is not None or "main" in error.message
    if isinstance(error, ap.FileError):
        return path.stem in str(error)
    return "“" in str(error) or str(error).startswith(("node ", "link ", "project"))


def project(chance, path):
    data = PROJECT.read_bytes()
    if chance.random() < 0.2:
        path.write_bytes(mutating.damaged_bytes(chance, data))
    else:
        path.write_bytes(tomli_w.dumps(mutating.damaged_tree(chance, tomllib.loads(data.decode()))).encode())
    loaded = ap.load(path)
    ap.save(loaded, copy := path.with_stem("input-copy"))
    try:
        assert dumps(ap.load(copy)) == dumps(loaded)
    except ap.Error as error:
        raise AssertionError(f"what was saved does not open: {error}") from error
    ap.validate(loaded)
    _run_and_save(ap.Simulation(loaded, **QUIET), copy)


def state(chance, path):
    def damage(members):
        if chance.random() < 0.6:
            manifest = mutating.damaged_tree(chance, json.loads(members["manifest.json"]))
            members["manifest.json"] = json.dumps(manifest)
        else:
            name = chance.choice([name for name in members if members[name]])
            content = bytearray(members[name])
            start = chance.randrange(len(content))
            piece = chance.choice(
                [b"\xff" * 8, b"\x7f" * 8, chance.randbytes(1), chance.randbytes(len(content))]
            )
            content[start : start + len(piece)] = piece[: len(content) - start]
            members[name] = bytes(content)

    path.write_bytes(PROJECT.read_bytes())
    data = _learned_state()
    data = (
        mutating.damaged_bytes(chance, data) if chance.random() < 0.2 else mutating.damaged_zip(data, damage)
    )
    path.with_suffix(".apstate").write_bytes(data)
    _run_and_save(ap.resume(path, **QUIET), path.with_stem("input-copy"))


def table(chance, path):
    path.write_bytes(_damaged_file(chance))
    holder = ap.Project(neurons=64, assembly=4, program="def main():\n    return objects('t'), rows('t')")
    holder.set_table("t", ap.read_table(path))
    ap.Simulation(holder, **QUIET).run()
    ap.save(holder, path)
    assert ap.load(path).tables == holder.tables


def maps(chance, path):
    if chance.random() < 0.15:
        path.write_text(json.dumps(mutating.damaged_tree(chance, MENTAL_MODELER_TREE)), "utf-8")
    else:
        path.write_bytes(_damaged_file(chance))
    merged = ap.merge_maps(ap.read_maps(path))
    merged.infer(max_steps=5)
    ap.write_map(merged, path.with_suffix(chance.choice([".csv", ".graphml", ".xlsx"])))
    holder = ap.Project()
    holder.add("CM", "map", map=merged)
    ap.save(holder, copy := path.with_stem("input-copy"))
    assert map_of(ap.load(copy).node("CM")).concepts == merged.concepts


def program(chance, path):
    holder = _sound_project().copy()
    way = chance.random()
    if way < 0.15:
        holder.program = mutating.damaged_bytes(chance, holder.program.encode()).decode(errors="replace")
    elif way < 0.35:
        holder.program = mutating.damaged_program(chance, holder.program)
    else:
        line = chance.choice(
            [mutating.call(chance), mutating.call(chance), f"print({mutating.expression(chance)})"]
        )
        holder.program = f"def main():\n    present(CU, 'a')\n    {line}\n    idle()\n"
    path.write_text(holder.program, "utf-8")
    ap.validate(holder)
    _run(ap.Simulation(holder, **QUIET))


TARGETS = {target.__name__: target for target in (project, state, table, maps, program)}


def _run(simulation):
    simulation.start()
    simulation.proceed(30)
    simulation.tick(clocks=2)
    simulation.back(1)


def _run_and_save(simulation, path):
    simulation.tick()
    _run(simulation)
    ap.save(simulation, path)


def _damaged_file(chance):
    def damage(members):
        name = chance.choice([name for name in members if "theme" not in name and "docProps" not in name])
        members[name] = mutating.damaged_bytes(chance, members[name])

    data = chance.choice(chance.choice(_files_by_format()))
    if data.startswith(b"PK") and chance.random() < 0.8:
        return mutating.damaged_zip(data, damage)
    return mutating.damaged_bytes(chance, data)


@cache
def _sound_project():
    return ap.load(PROJECT)


@cache
def _learned_state():
    simulation = ap.Simulation(_sound_project(), **QUIET)
    simulation.run()
    with TemporaryDirectory() as folder:
        ap.save(simulation, Path(folder, "a.aps"))
        return Path(folder, "a.apstate").read_bytes()


@cache
def _files_by_format():
    texts = [path.read_bytes() for path in sorted(TESTS.glob("networks/maps/files/cases/*sv"))]
    np.save(array := io.BytesIO(), np.eye(3))
    others = [array.getvalue(), MENTAL_MODELER_XML, (TESTS / "formats" / "pets.xls").read_bytes()]
    with TemporaryDirectory() as folder:
        for name in ("a.xlsx", "a.graphml"):
            ap.write_map(map_of(_sound_project().node("CM")), Path(folder, name))
            others.append(Path(folder, name).read_bytes())
    return [texts, texts, *([each] for each in others)]
