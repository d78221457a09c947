"""Reads cognitive maps from a list with a row for each link, or a survey with a column for each link."""

from collections import Counter, defaultdict
from dataclasses import replace

from apstudio.formats.cells.sheets import filled_count, row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import (
    FileLink,
    ImportContext,
    NotAMapError,
    check_counts,
    format_names,
    map_of_links,
)
from apstudio.networks.maps.files.spreadsheets.cells import Cells, is_summary, role_of
from apstudio.networks.maps.files.spreadsheets.link_columns import (
    ARROW,
    LinkTable,
    apply_column_options,
    assign_weight_columns,
    check_headers,
    normalize_id,
    spell_out_signs,
)
from apstudio.networks.maps.files.weights import WeightReader, parse_float, weight_error
from apstudio.networks.maps.likeness import similar_spellings

_UNDIRECTED = {"undirected", "mutual"}
_UNTICKED = {"", "0", "0.0", "0,0", "false", "no", "ложь", "нет"}


def read_link_list(table: LinkTable, context: ImportContext) -> list[CognitiveMap]:
    """Return the map in a list of links, or a map for each expert if the list names experts."""
    table = _without_totals(apply_column_options(table, context), context)
    if not table.body:
        message = _("The list of links has a header and no links. Add a row for each.")
        raise NotAMapError(table.body.place, message)
    check_headers(table)
    header, body = table.header, table.body
    experts = [at for at, cell in enumerate(header) if role_of(cell.rstrip("0123456789")) == "expert"]
    if len(experts) < 2 or "weight" in table.roles:
        return _read_rows(table, context)
    check_counts(body.place, maps=len(experts))
    maps = []
    for expert in experts:
        shared = {role: at for role, at in table.roles.items() if at not in experts}
        own_header = ["" if at in experts and at != expert else cell for at, cell in enumerate(header)]
        # An empty cell is a link that this expert did not draw.
        rows = [[*row[:expert], row[expert] or "0", *row[expert + 1 :]] for row in body.rows]
        own = LinkTable(own_header, replace(body, rows=rows), shared | {"weight": expert})
        maps += [each.replace(name=header[expert]) for each in _read_rows(own, context)]
    return maps


def read_survey(cells: Cells, context: ImportContext) -> list[CognitiveMap]:
    """Read FCMpy's layout, with columns headed like `Rain -> Crops (+)` and a row for each expert."""
    for top in cells.header_candidates(context.options.header):
        header = cells.rows[top]
        links = {column: link for column, cell in enumerate(header) if (link := ARROW.fullmatch(cell))}
        if 2 * len(links) >= filled_count(header) > 1 and links and len(links) + len(cells) - top > 2:
            body = cells.below(top)
            if not any(ARROW.fullmatch(cell) for row in body.rows for cell in row[: min(links) + 1]):
                break
    else:
        return []
    context.record(layout="survey", header=cells.numbers[top])
    check_counts(cells.place, maps=len(body))
    others = [column for column in body.used_columns() if column not in links]
    context.note(_("Columns were left out: {names}."), (header[column] for column in others[1:]))
    weights = WeightReader(context).read_all({row[column] for row in body.rows for column in links})
    maps = []
    for expert, (number, row) in enumerate(body.numbered(), 1):
        given = []
        for column, link in links.items():
            if (weight := weights.get(row[column])) is None:
                raise weight_error(cells.place, str(number), header[column], row[column])
            signed = -abs(weight) if link[3] in ("-", "−") else weight
            given.append(FileLink(row_place(number), link[1], link[2], signed))
        name = (row[others[0]] if others else "") or _("Expert {number}").format(number=expert)
        maps.append(map_of_links(given, cells.place, context).replace(name=name))
    return maps


def _without_totals(table: LinkTable, context: ImportContext) -> LinkTable:
    """Drop rows of totals, and repeats of the header where lists were pasted one below another."""
    body, cause, effect = table.body, table.roles["cause"], table.roles["effect"]
    rows, totals = {}, []
    for number, row in body.numbered():
        if not row[effect] and filled_count(row) > 1 and is_summary(row[cause]):
            totals.append(row[cause])
        elif not table.header_row or row != table.header:
            rows[number] = row
    context.note(_("Rows that are no links were left out: {names}."), totals)
    return replace(table, body=body.with_rows(rows))


def _read_rows(table: LinkTable, context: ImportContext) -> list[CognitiveMap]:
    body, weights = table.body, _row_weights(table, context)
    by_expert: dict[str, list[FileLink]] = defaultdict(list)
    details = zip(weights, *map(table.column, ("cause", "effect", "notes", "expert")), strict=True)
    expert, lone, undirected = "", [], []
    for (number, row), (weight, cause, effect, note, named) in zip(body.numbered(), details, strict=True):
        if not (cause or effect or weight):
            continue
        if not cause or (weight and not effect):
            message = _("A link needs both a cause and an effect. Fill in the missing one.")
            raise file_error(body.place, message, row_place(number))
        expert = named or expert
        link = FileLink(row_place(number), normalize_id(cause), normalize_id(effect), weight, note)
        by_expert[expert].append(link)
        if not effect:
            lone.append(cause)
        elif effect != cause and not _UNDIRECTED.isdisjoint(map(str.lower, set(row) - {cause, effect})):
            undirected.append(link.place)
            by_expert[expert].append(link.reversed())
    check_counts(body.place, maps=len(by_expert))
    context.note(_("Undirected links run both ways: {names}."), undirected)
    linked = {end for given in by_expert.values() for link in given if link.effect for end in link[1:3]}
    unlinked = (name for name in lone if name not in linked)
    context.note(_("Rows with one name were read as concepts without links: {names}."), unlinked)
    maps = [map_of_links(given, body.place, context).replace(name=name) for name, given in by_expert.items()]
    similar = (f"{pair.like} / {pair.name}" for each in maps for pair in similar_spellings(each))
    context.note(_("Nearly equal names were kept as different concepts: {names}."), similar)
    return maps


def _row_weights(table: LinkTable, context: ImportContext) -> list[float]:
    """Return the signed weight of each row in a list of links.

    It comes from the columns of weights and signs, or from a tick in a column headed by a term such as High.
    """
    reader, header, body = WeightReader(context), table.header, table.body
    terms = [at for at in table.unassigned() if reader.is_term(header[at])]
    # Low, Medium and High may also head the three numbers of a fuzzy weight.
    has_fractions = any((parse_float(cell) or 0) % 1 for at in terms for cell in set(body.column(at)))
    if len(terms) < 2 or has_fractions or "weight" in table.roles or context.options.weight is False:
        table, terms = assign_weight_columns(table, context), []
    left_out = (header[at] for at in table.unassigned() if at not in terms)
    context.note(_("Columns were left out: {names}."), left_out)
    # Without a column of weights, the signs serve as weights, and may be graded as in ++.
    role = "weight" if "weight" in table.roles else "sign"
    rows = zip(body.numbers, table.column("effect"), table.column(role), strict=True)
    blank = [row_place(number) for number, effect, cell in rows if effect and not cell]
    if terms:
        weights = _ticked_weights(table, terms, reader)
    elif role == "weight":
        weights = _column_weights(table, role, reader)
        context.note(_("Links without a weight were left out: {names}."), blank)
    elif role in table.roles:
        context.note(_("Links without a sign were taken as positive: {names}."), blank)
        signs = zip(_signs(table, reader), table.column("sign"), table.column("effect"), strict=True)
        return [sign if cell else float(bool(effect)) for sign, cell, effect in signs]
    else:
        context.note(_("There is no column of weights, so every link has the weight 1."))
        return [float(bool(effect)) for effect in table.column("effect")]
    if "sign" not in table.roles:
        return weights
    signed = zip(weights, _signs(table, reader), strict=True)
    return [-abs(weight) if sign < 0 else weight for weight, sign in signed]


def _signs(table: LinkTable, reader: WeightReader) -> list[float]:
    signs = _column_weights(table, "sign", reader)
    if min(signs) == 0 and not {"0", "false", "no"}.isdisjoint(map(str.lower, table.column("sign"))):
        message = _("The column “{name}” does not say which links are negative. Write + and − in it.")
        raise file_error(table.body.place, message.format(name=table.label(table.roles["sign"])[:60]))
    return signs


def _column_weights(table: LinkTable, role: str, reader: WeightReader) -> list[float]:
    cells = spell_out_signs(table.column(role))
    weights = reader.read_all(set(cells))
    for number, row, cell in zip(table.body.numbers, table.body.rows, cells, strict=True):
        if cell not in weights:
            link = f"{number} ({row[table.roles['cause']]} → {row[table.roles['effect']]})"
            raise weight_error(table.body.place, link, table.label(table.roles[role]), cell)
    return [weights[cell] for cell in cells]


def _ticked_weights(table: LinkTable, terms: list[int], reader: WeightReader) -> list[float]:
    headers = [table.header[column].strip("+ ").upper() for column in terms]
    if twice := [header for header, times in Counter(headers).items() if times > 1]:
        message = _("More than one column is headed {names}. Give each term its sign, as in −H and +H.")
        raise file_error(table.body.place, message.format(names=format_names(twice)))
    answers = []
    for number, row in table.body.numbered():
        ticks = [column for column in terms if row[column].casefold() not in _UNTICKED]
        if len(ticks) > 1:
            message = _("More than one term is marked: {names}. Keep one.")
            names = format_names(table.header[column] for column in ticks)
            raise file_error(table.body.place, message.format(names=names), row_place(number))
        # Under a header without a sign, such as High, −1 marks a negative link.
        is_negative = bool(ticks) and row[ticks[0]].startswith(("-", "−"))
        answers.append((table.header[ticks[0]] if ticks else "", is_negative))
    weights = reader.read_all({term for term, _negative in answers}, in_terms=True)
    return [-abs(weights[term]) if negative else weights[term] for term, negative in answers]
