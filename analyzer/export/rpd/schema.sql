-- The layout of trace.db: RPD schema 3, the columns and views that rocm-trace-lite reads, and the
-- rtl_ tables. docs/database.md describes it. Times are integer nanoseconds. The ops and their API
-- rows are in plain.sql or compact.sql.
CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT NOT NULL);
CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT, size INTEGER, width INTEGER,
  height INTEGER, kind INTEGER, dst TEXT, src TEXT, dstDevice INTEGER, srcDevice INTEGER,
  sync INTEGER, pinned INTEGER);
CREATE TABLE rocpd_monitor (id INTEGER PRIMARY KEY, deviceType TEXT, deviceId INTEGER, monitorType TEXT,
  start INTEGER, end INTEGER, value TEXT);
CREATE TABLE rocpd_counter (id INTEGER PRIMARY KEY, value REAL, op_id INTEGER, name_id INTEGER);
CREATE TABLE rocpd_stackframe (id INTEGER PRIMARY KEY, api_ptr_id INTEGER, depth INTEGER, name_id INTEGER);

INSERT INTO rocpd_string VALUES (1, '');
INSERT INTO rocpd_metadata (tag, value) VALUES
  ('schema_version', '3'), ('gpu_stride', '1000'), ('pid_stride', '10000000'),
  ('references::rocpd_string.id', '("rocpd_api", "args_id")');  -- or rpd_trim.py scrambles the args

-- RPD v3 looks args_id up in rocpd_ustring; RPD v2 and rocm-trace-lite look in rocpd_string.
CREATE VIEW rocpd_ustring AS SELECT id, string FROM rocpd_string;

CREATE VIEW api AS
  SELECT a.id, pid, tid, start, end, dom.string AS domain, cat.string AS category,
         nam.string AS apiName, arg.string AS args
  FROM rocpd_api a
  JOIN rocpd_string nam ON nam.id = apiName_id JOIN rocpd_string arg ON arg.id = args_id
  JOIN rocpd_string dom ON dom.id = domain_id JOIN rocpd_string cat ON cat.id = category_id;
CREATE VIEW op AS
  SELECT o.id, gpuId, queueId, sequenceId, start, end, des.string AS description, typ.string AS opType
  FROM rocpd_op o JOIN rocpd_string des ON des.id = description_id JOIN rocpd_string typ ON typ.id = opType_id;
CREATE VIEW kernel AS
  SELECT op.id, gpuId, queueId, sequenceId, start, end, end - start AS duration, stream, gridX, gridY, gridZ,
         workgroupX, workgroupY, workgroupZ, groupSegmentSize, privateSegmentSize, description AS kernelName
  FROM rocpd_api_ops link JOIN op ON op.id = link.op_id JOIN rocpd_kernelapi ON api_ptr_id = link.api_id;
CREATE VIEW copy AS
  SELECT api.id, pid, tid, start, end, apiName, stream, size, width, height, kind, dst, src,
         dstDevice, srcDevice, sync, pinned
  FROM rocpd_copyapi JOIN api ON api.id = api_ptr_id;
CREATE VIEW copyop AS
  SELECT o.id, gpuId, queueId, sequenceId, o.start, o.end, o.end - o.start AS duration, stream, size, width,
         height, kind, dst, src, dstDevice, srcDevice, sync, pinned, apiName
  FROM rocpd_api_ops link JOIN rocpd_op o ON o.id = link.op_id JOIN copy ON copy.id = link.api_id;

-- rocm-trace-lite reads top and busy by position (the first 7 and 5 columns); RPD queries go by name.
CREATE VIEW top AS
  SELECT Name, n AS TotalCalls, ns AS TotalNs, 1.0 * ns / n AS AvgNs, MinNs, MaxNs, share AS Percentage,
         ns / 1000 AS TotalDuration_us, ns / n / 1000.0 AS Ave_us,
         ns / 1000 AS TotalDuration, ns / n / 1000 AS Ave, n AS Calls, round(share, 2) AS Pct
  FROM (SELECT CASE description WHEN '' THEN opType ELSE description END AS Name, count(*) AS n,
               sum(end - start) AS ns, min(end - start) AS MinNs, max(end - start) AS MaxNs,
               100.0 * sum(end - start) / (SELECT sum(end - start) FROM rocpd_op) AS share
        FROM op GROUP BY 1)
  ORDER BY ns DESC;
CREATE VIEW busy AS
  SELECT gpuId, round(100.0 * ns / span, 2) AS utilization_pct, ops, ns AS busy_ns, span AS wall_ns,
         ns AS GpuTime, whole AS WallTime, 1.0 * ns / whole AS Busy
  FROM (SELECT gpuId, count(*) AS ops, sum(end - start) AS ns, max(end) - min(start) AS span
        FROM rocpd_op GROUP BY gpuId),
       (SELECT max(end) - min(start) AS whole FROM rocpd_op);

-- These hold text itself, not string ids, so that RPD's tools can renumber the strings.
CREATE TABLE rtl_process (id INTEGER PRIMARY KEY, pid INTEGER, ppid INTEGER, name TEXT,
  start INTEGER, end INTEGER, mode TEXT, runtime TEXT, rank INTEGER, worldSize INTEGER, host TEXT);
CREATE TABLE rtl_thread (pid INTEGER, tid INTEGER, name TEXT, PRIMARY KEY (pid, tid));
CREATE TABLE rtl_gpu (gpuId INTEGER PRIMARY KEY, architecture TEXT, product TEXT, pci TEXT, uuid TEXT,
  computeUnits INTEGER);
CREATE TABLE rtl_queue (gpuId INTEGER, queueId INTEGER, pid INTEGER, kind TEXT,
  PRIMARY KEY (gpuId, queueId));
CREATE TABLE rtl_symbol (id INTEGER PRIMARY KEY, name TEXT, mangled TEXT, vgpr INTEGER, agpr INTEGER,
  sgpr INTEGER, staticLds INTEGER, staticScratch INTEGER);
CREATE TABLE rtl_unclosed (api_id INTEGER PRIMARY KEY);
CREATE TABLE rtl_lost (process_id INTEGER, kind TEXT, cause TEXT, detail TEXT, count INTEGER,
  PRIMARY KEY (process_id, kind, cause, detail));
CREATE TABLE rtl_unrecorded (process_id INTEGER, domain TEXT, PRIMARY KEY (process_id, domain));
CREATE TABLE rtl_batch (name TEXT PRIMARY KEY, kernels INTEGER);
CREATE TABLE rtl_wait (op_id INTEGER, awaited_op_id INTEGER, barrier INTEGER, api_id INTEGER,
  PRIMARY KEY (op_id, awaited_op_id)) WITHOUT ROWID;
CREATE TABLE rtl_pc_sample (kernel TEXT, instruction TEXT, source TEXT, stall TEXT, count INTEGER,
  id INTEGER PRIMARY KEY, code INTEGER, address INTEGER, issued INTEGER, type TEXT, reason TEXT);
CREATE TABLE rtl_pc_hit (sample_id INTEGER, time INTEGER, gpuId INTEGER, op_id INTEGER,
  execMask INTEGER, waves INTEGER);
CREATE TABLE rtl_incident (kind TEXT, time INTEGER, text TEXT, PRIMARY KEY (time, kind));
CREATE TABLE rtl_note (pid INTEGER, text TEXT, PRIMARY KEY (pid, text));
