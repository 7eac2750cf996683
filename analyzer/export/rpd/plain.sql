-- The ops and their API rows as RPD has them, in four tables. An export has this layout.
CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, start INTEGER, end INTEGER,
  apiName_id INTEGER, category_id INTEGER DEFAULT 1, domain_id INTEGER DEFAULT 1, args_id INTEGER DEFAULT 1,
  correlation_id INTEGER DEFAULT 0);
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INTEGER, queueId INTEGER, sequenceId INTEGER,
  start INTEGER, end INTEGER, description_id INTEGER, opType_id INTEGER,
  completionSignal TEXT DEFAULT '', roctxId INTEGER DEFAULT 0, correlation_id INTEGER DEFAULT 0);
CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INTEGER, op_id INTEGER);
CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, stream TEXT,
  gridX INTEGER, gridY INTEGER, gridZ INTEGER, workgroupX INTEGER, workgroupY INTEGER, workgroupZ INTEGER,
  groupSegmentSize INTEGER, privateSegmentSize INTEGER, kernelName_id INTEGER,
  symbol_id INTEGER DEFAULT 0);
CREATE TABLE rtl_api_site (api_id INTEGER PRIMARY KEY, site_id INTEGER);

CREATE VIEW rtl_kernel AS
  SELECT o.id, nam.string AS name, o.gpuId, o.queueId, k.stream,
         ifnull(a.pid, (SELECT pid FROM rtl_queue q WHERE q.gpuId = o.gpuId AND q.queueId = o.queueId)) AS pid,
         a.tid, a.start AS launch,
         o.start, o.end, o.end - o.start AS duration, gridX, gridY, gridZ,
         workgroupX, workgroupY, workgroupZ, groupSegmentSize AS lds, privateSegmentSize AS scratch,
         s.vgpr, s.agpr, s.sgpr, s.mangled, txt.string AS marker, o.correlation_id
  FROM rocpd_api_ops link
  JOIN rocpd_op o ON o.id = link.op_id JOIN rocpd_kernelapi k ON k.api_ptr_id = link.api_id
  JOIN rocpd_string nam ON nam.id = o.description_id LEFT JOIN rocpd_api a ON a.id = link.api_id
  LEFT JOIN rtl_symbol s ON s.id = k.symbol_id
  LEFT JOIN rocpd_api m ON m.id = o.roctxId LEFT JOIN rocpd_string txt ON txt.id = m.args_id
  WHERE nam.string NOT IN (SELECT name FROM rtl_batch);
