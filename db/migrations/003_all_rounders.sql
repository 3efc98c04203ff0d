-- From here on a problem's cache may be clean, stream or fed, and a race's kind all_round.

-- For the sqlite3 shell: each all-rounder's time in each state, from the latest choice.
CREATE VIEW all_rounders AS
SELECT gpus.name AS gpu, arch, sm_count, bus_bits, op, dtype, cache, n,
       config, time_us, time_low_us, time_high_us, source, races.date, run
FROM problems
JOIN gpus ON gpus.id = problems.gpu
JOIN races ON races.id = (
  SELECT id FROM races WHERE problem = problems.id AND kind = 'all_round'
  ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)
JOIN standings ON standings.race = races.id AND position = 0;
