"""The inputs and the cases of `features`."""

from dataclasses import dataclass


@dataclass
class Table:
    row_bytes: int
    columns: dict[str, str]  # In SQL, of the row number i, the row count {n}, and r(k), a random number for each k.
    suffix: str = "csv"
    files: int = 4
    rows: int | None = None  # If it does not grow with --mb.


@dataclass
class Converted:
    """A table in a format that only libmr reads. The peers read the same rows from `peers_read`."""

    source: str
    job: str  # libmr's job and options that write it.
    peers_read: str


@dataclass
class Piped:
    """A table that DuckDB gets through a pipe. Polars cannot stream from one."""

    source: str
    command: str  # The files of `source` are its last arguments.
    columns: dict[str, str]


def text(expression: str) -> str:
    return f"'' || ({expression})"


EVENT = {"shop": "r(1) % 1000", "product": text("'item-' || hex(r(2) % 200 * 977)"), "day": "r(3) % 30", "cents": "r(4) % 10000"}
TABLES = {
    "unique_keys": Table(22, {"k": text("'k' || hex(r(1))"), "v": "r(2) % 1000"}),
    "one_key": Table(9, {"k": text("'same'"), "v": "r(2) % 1000"}),
    "long_keys": Table(92, {"k": text("'https://example.org/catalogue/of/all/things/' || md5((r(1) % ({n} // 10))::text) || '/index.html'"),
                            "v": "r(2) % 1000"}),
    "some_keys": Table(18, {"k": text("'user' || r(1) % ({n} // 50)"), "v": "r(2) % 1000000"}),
    "events": Table(22, EVENT),
    "small_files": Table(22, EVENT, files=20_000),
    "events_json": Table(58, EVENT, "json"),
    "events_gz": Table(22, EVENT, "csv.gz"),
    "events_zst": Table(22, EVENT, "csv.zst"),
    "makers": Table(0, {"product": text("'item-' || hex(i * 977)"), "maker": "i % 17"}, rows=200),
    "wide": Table(150, {"id": "i", "grp": "r(0) % 5000", **{name: f"r({k}) % 10000000" for k, name in enumerate("abcdefgh", 1)},
                        **{name: text(f"'w' || hex(r({k}) >> 16)") for k, name in enumerate("pqrstu", 10)}}),
    "lefts": Table(2 * 27, {"k": "r(1) % {n} * 31", "l": text("'l' || hex(r(2))")}),
    "rights": Table(2 * 27, {"k": "r(3) % {n} * 31", "r": text("'r' || hex(r(4))")}),
    "one_hot_key": Table(2 * 27, {"k": "case when r(1) % 2 = 0 then 0 else r(2) % {n} * 31 end", "l": text("'l' || hex(r(3))")}),
    "catalogue": Table(2 * 27, {"k": "i * 31", "r": text("'r' || hex(r(4))")}),
    "catalogue_parquet": Table(2 * 27, {"k": "i * 31", "r": text("'r' || hex(r(4))")}, "parquet"),
    "wanted": Table(2 * 27, {"k": "r(1) % {n} * 31", "l": text("'l' || hex(r(2))")}, rows=10_000),
    "readings": Table(26, {"sensor": "r(1) % 100000", "value": "(r(2) % 4000000 / 16)::double", "load": "(r(3) % 1000000 / 8)::double"}),
    "few_events": Table(10 * 22, EVENT),
    "few_events_bz2": Converted("few_events", "convert -Dto=csv -Dall=true --compress bzip2", "few_events_bzcat"),
    "few_events_bzcat": Piped("few_events_bz2", "bzcat", EVENT),
    "events_cut": Piped("events", "cut -d, -f2,4", {name: EVENT[name] for name in ("product", "cents")}),
    "events_lz4": Converted("events", "convert -Dto=csv -Dall=true --compress lz4", "events_zst"),
    "events_snappy": Converted("events", "convert -Dto=csv -Dall=true --compress snappy", "events_zst"),
    "keys_sequence": Converted("some_keys", "pairs -Dto=sequence", "some_keys"),
    "keys_records": Converted("some_keys", "pairs -Dto=records", "some_keys"),
    "lefts_sorted": Converted("lefts", "sort-pairs --reducers 4", "lefts"),
    "rights_sorted": Converted("rights", "sort-pairs --reducers 4", "rights"),
    "catalogue_map": Converted("catalogue", "sort-pairs -Dto=map-file", "catalogue_parquet"),
    "links": Table(5 * 14, {"a": "r(1) % ({n} // 8)", "b": "r(2) % ({n} // 8)"}),
}

SUM = "select k, sum(v) from {0} group by k"
BY_PRODUCT = "select product, sum(cents) from {0} group by product"
CONVERT = "select * from {0} where day <> 3"
JOIN = "select {{0}}.k, l, r from {{0}} {} join {{1}} on {{0}}.k = {{1}}.k"
ROUND = """l{1} as materialized (select n, min(label) as label from
    (select b as n, label from links join l{0} on a = n union all select n, label from l{0}) as t group by n)"""
LOOP = f"""with l0 as materialized (select distinct a as n, a as label from links),
    {", ".join(ROUND.format(i, i + 1) for i in range(5))} select * from l5"""

# case: (inputs, libmr's job and options, SQL[, the output's form])
CASES = {
    "count": ("events", "count", "select 0 as zero, count(*) from events where shop = 77"),
    "regex": ("events", "regex", """select m, count(*) from (select unnest(regexp_extract_all(product || ',', '-7[0-9A-F]*B,')) as m
        from events) as t group by m"""),
    "sum-unique-keys": ("unique_keys", "sum", SUM),
    "sum-one-key": ("one_key", "sum", SUM),
    "sum-long-keys": ("long_keys", "sum", SUM),
    "sum-some-keys": ("some_keys", "sum", SUM),
    "sum-std-string": ("long_keys", "sum-strings", SUM),
    "sum-composite": ("events", "sum-composite", "select shop, product, day, sum(cents) from events group by shop, product, day"),
    "sum-wide": ("wide", "sum-wide", "select grp, sum(a), sum(b), sum(c), sum(d) from wide group by grp"),
    "sum-1000-reducers": ("some_keys", "sum --reducers 1000", "select k, sum(v), hash(k) % 1000 as part from {0} group by k", "parts"),
    "sum-on-workers": ("some_keys", "sum --workers 2", SUM),
    "sum-20000-files": ("small_files", "by-product", BY_PRODUCT),
    "sum-spilling": ("unique_keys", "sum --memory 256M", SUM),
    "sum-combiner": ("some_keys", "sum-classic", SUM),
    "sum-pipe": ("events_cut", "sum-pipe", BY_PRODUCT),
    "max-reals": ("readings", "max-reals", "select sensor, (max(value + load) * 16)::bigint from readings group by sensor"),
    "sort-wide": ("wide", "sort-wide", "select * from wide order by a"),
    "first-100": ("unique_keys", "first", "select * from unique_keys order by k, v limit 100"),
    "first-10000": ("unique_keys", "first -Dcount=10000", "select * from unique_keys order by k, v limit 10000"),
    "pick-columns": ("wide", "pick", "select grp, sum(g) from wide group by grp"),
    "distinct": ("events", "distinct", "select distinct product, cents from events"),
    "group-median": ("some_keys", "median", "select k, -quantile_disc(-v, 0.5) from some_keys group by k"),
    "top-of-each": ("some_keys", "top", "select k, unnest(max(v, 3)) from some_keys group by k"),
    "union": ("some_keys one_key", "union", SUM.format("(select * from some_keys union all select * from one_key) as t")),
    "join": ("lefts rights", "join", JOIN.format("inner")),
    "join-shuffle": ("lefts rights", "join -Dstrategy=shuffle", JOIN.format("inner")),
    "join-broadcast": ("lefts rights", "join -Dstrategy=broadcast", JOIN.format("inner")),
    "join-map-side": ("lefts_sorted rights_sorted", "join-map-side", JOIN.format("inner")),
    "join-hot-key": ("one_hot_key catalogue", "join", JOIN.format("inner")),
    "join-on-workers": ("lefts rights", "join --workers 2", JOIN.format("inner")),
    "join-left": ("lefts rights", "join -Dkind=left", JOIN.format("left")),
    "join-right": ("lefts rights", "join -Dkind=right", JOIN.format("right").replace("{0}.k,", "{1}.k,")),
    "join-full": ("lefts rights", "join -Dkind=full", JOIN.format("full").replace("{0}.k,", "coalesce({0}.k, {1}.k) as k,")),
    "join-semi": ("lefts rights", "join -Dkind=semi", JOIN.format("semi").replace(", r ", " ")),
    "join-anti": ("lefts rights", "join -Dkind=anti", JOIN.format("anti").replace(", r ", " ")),
    "join-small": ("events makers", "join-text", "select maker, sum(cents) from events join makers using (product) group by maker"),
    "cogroup": ("lefts rights", "cogroup", """select k, sum(x), sum(y) from
        (select k, 1 as x, 0 as y from lefts union all select k, 0 as x, 1 as y from rights) as t group by k"""),
    "loop": ("links", "loop", LOOP),
    "lookup-10000": ("wanted catalogue_map", "lookup", JOIN.format("inner")),
    "lookup-one": ("catalogue_map", "mr lookup {0} 3100", "select k, r from {0} where k = 3100"),
    "read-json": ("events_json", "by-product -Djson=true", BY_PRODUCT),
    "read-gzip": ("events_gz", "by-product", BY_PRODUCT),
    "read-zstd": ("events_zst", "by-product", BY_PRODUCT),
    "read-lz4": ("events_lz4", "by-product", BY_PRODUCT),
    "read-snappy": ("events_snappy", "by-product", BY_PRODUCT),
    "read-bzip2": ("few_events_bz2", "by-product", BY_PRODUCT),
    "read-sequence": ("keys_sequence", "pairs -Dfrom=sequence", SUM),
    "read-records": ("keys_records", "pairs -Dfrom=records", SUM),
    "write-text": ("events", "convert", CONVERT),
    "write-csv": ("events", "convert -Dto=csv", CONVERT, "csv"),
    "write-json": ("events", "convert -Dto=json", CONVERT, "json"),
    "write-gzip": ("events", "convert --compress gzip", CONVERT, "gzip"),
    "write-zstd": ("events", "convert --compress zstd", CONVERT, "zstd"),
    "write-lz4": ("events", "convert --compress lz4", CONVERT, "zstd"),
    "write-snappy": ("events", "convert --compress snappy", CONVERT, "zstd"),
    "write-bzip2": ("few_events", "convert --compress bzip2", CONVERT, "bzip2"),
    "write-sequence": ("some_keys", "pairs -Dto=sequence", "select * from some_keys"),
    "write-records": ("some_keys", "pairs -Dto=records", "select * from some_keys"),
    "write-folders": ("events", "convert -Dto=days", CONVERT, "day"),
    "write-1000-folders": ("events", "convert -Dto=shops", CONVERT, "shop"),
}
