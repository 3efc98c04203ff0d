-- Integer ids are local to one file. Runs and races are known everywhere by (run, sequence).

CREATE TABLE gpus (
  id       INTEGER PRIMARY KEY,
  name     TEXT NOT NULL,
  arch     INTEGER NOT NULL,
  sm_count INTEGER NOT NULL,
  bus_bits INTEGER NOT NULL,
  UNIQUE (name, arch, sm_count, bus_bits)
);

CREATE TABLE runs (
  id               TEXT PRIMARY KEY,
  gpu              INTEGER NOT NULL REFERENCES gpus,
  date             TEXT NOT NULL,
  memory_bytes     INTEGER NOT NULL,
  l2_bytes         INTEGER NOT NULL,
  sm_clock_mhz     INTEGER NOT NULL,
  memory_clock_mhz INTEGER NOT NULL,
  driver           TEXT NOT NULL,
  compiler         TEXT NOT NULL,
  method           TEXT NOT NULL,
  version          TEXT NOT NULL
) WITHOUT ROWID;

-- A problem on one model. Lookups start here, so their cost does not grow with the history.
CREATE TABLE problems (
  id    INTEGER PRIMARY KEY,
  gpu   INTEGER NOT NULL REFERENCES gpus,
  op    TEXT NOT NULL,
  dtype TEXT NOT NULL,
  cache TEXT NOT NULL,
  n     INTEGER NOT NULL,
  UNIQUE (gpu, op, dtype, cache, n)
);

CREATE TABLE races (
  id       INTEGER PRIMARY KEY,
  run      TEXT NOT NULL REFERENCES runs,
  sequence INTEGER NOT NULL,
  date     TEXT NOT NULL,
  problem  INTEGER NOT NULL REFERENCES problems,
  kind     TEXT NOT NULL,
  source   TEXT NOT NULL,
  scope    TEXT NOT NULL,
  warnings TEXT NOT NULL,  -- A JSON array of strings.
  UNIQUE (run, sequence)
);

CREATE INDEX races_by_date ON races (problem, kind, date, run, sequence);
CREATE INDEX races_by_source ON races (problem, source, kind, date, run, sequence);

CREATE TABLE trials (
  race       INTEGER NOT NULL REFERENCES races,
  position   INTEGER NOT NULL,
  config     TEXT NOT NULL,
  status     TEXT NOT NULL,
  detail     TEXT NOT NULL,
  samples_us TEXT NOT NULL,  -- A JSON array of numbers.
  PRIMARY KEY (race, position)
);

CREATE TABLE standings (
  race          INTEGER NOT NULL REFERENCES races,
  position      INTEGER NOT NULL,  -- 0 is the winner.
  config        TEXT NOT NULL,
  time_us       REAL NOT NULL,
  time_low_us   REAL NOT NULL,
  time_high_us  REAL NOT NULL,
  ratio         REAL NOT NULL,
  ratio_low     REAL NOT NULL,
  ratio_high    REAL NOT NULL,
  blocks_per_sm INTEGER NOT NULL,
  PRIMARY KEY (race, position)
) WITHOUT ROWID;

-- For the sqlite3 shell. It cannot know today's kernel source, so it shows the latest verdict.
CREATE VIEW winners AS
SELECT gpus.name AS gpu, arch, sm_count, bus_bits, op, dtype, cache, n,
       config, time_us, time_low_us, time_high_us, source, races.date, run
FROM problems
JOIN gpus ON gpus.id = problems.gpu
JOIN races ON races.id = (
  SELECT id FROM races WHERE problem = problems.id AND kind = 'verdict'
  ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)
JOIN standings ON standings.race = races.id AND position = 0;
