-- From here on a problem may have several axes, and its dtype may be bool or an integer of any width.

-- SQLite cannot alter a constraint. Renaming a new table into place would fail over users' views.
CREATE TEMP TABLE flat_problems AS SELECT * FROM problems;
DROP TABLE problems;
CREATE TABLE problems (
  id    INTEGER PRIMARY KEY,
  gpu   INTEGER NOT NULL REFERENCES gpus,
  op    TEXT NOT NULL,
  dtype TEXT NOT NULL,
  cache TEXT NOT NULL,
  n     INTEGER NOT NULL,
  shape TEXT NOT NULL DEFAULT '',  -- Such as 8192x768, whose product is n. Empty for one axis.
  UNIQUE (gpu, op, dtype, cache, n, shape)
);
INSERT INTO problems SELECT id, gpu, op, dtype, cache, n, '' FROM flat_problems;
DROP TABLE flat_problems;

DROP VIEW IF EXISTS winners;
CREATE VIEW winners AS
SELECT gpus.name AS gpu, arch, sm_count, bus_bits, op, dtype, cache, n,
       config, time_us, time_low_us, time_high_us, source, races.date, run,
       coalesce(nullif(shape, ''), CAST(n AS TEXT)) AS shape
FROM problems
JOIN gpus ON gpus.id = problems.gpu
JOIN races ON races.id = (
  SELECT id FROM races WHERE problem = problems.id AND kind = 'verdict'
  ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)
JOIN standings ON standings.race = races.id AND position = 0;

DROP VIEW IF EXISTS all_rounders;
CREATE VIEW all_rounders AS
SELECT gpus.name AS gpu, arch, sm_count, bus_bits, op, dtype, cache, n,
       config, time_us, time_low_us, time_high_us, source, races.date, run,
       coalesce(nullif(shape, ''), CAST(n AS TEXT)) AS shape
FROM problems
JOIN gpus ON gpus.id = problems.gpu
JOIN races ON races.id = (
  SELECT id FROM races WHERE problem = problems.id AND kind = 'all_round'
  ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)
JOIN standings ON standings.race = races.id AND position = 0;
