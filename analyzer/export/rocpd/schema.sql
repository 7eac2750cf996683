-- rocprofv3's rocpd, schema 3. A table's name ends in the file's uuid, written here as $U, and
-- each has a view without it. $G is the file's guid. As a file of ours has one guid, the views
-- join by id alone.
CREATE TABLE rocpd_metadata$U (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);
CREATE TABLE rocpd_string$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', string TEXT);
CREATE TABLE rocpd_info_node$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', hash BIGINT,
  machine_id TEXT, system_name TEXT, hostname TEXT, release TEXT, version TEXT,
  hardware_name TEXT, domain_name TEXT);
CREATE TABLE rocpd_info_process$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, ppid INTEGER DEFAULT 0, pid INTEGER, init BIGINT, fini BIGINT,
  start BIGINT, end BIGINT, command TEXT, environment JSONB DEFAULT '{}',
  extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_thread$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, ppid INTEGER DEFAULT 0, pid INTEGER, tid INTEGER, name TEXT,
  start BIGINT, end BIGINT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_agent$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, type TEXT, absolute_index INTEGER, logical_index INTEGER,
  type_index INTEGER, uuid INTEGER DEFAULT 0, name TEXT, model_name TEXT DEFAULT '',
  vendor_name TEXT DEFAULT '', product_name TEXT, user_name TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_queue$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, name TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_stream$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, name TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_pmc$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, agent_id INTEGER, target_arch TEXT, event_code INTEGER,
  instance_id INTEGER, name TEXT, symbol TEXT, description TEXT, long_description TEXT DEFAULT '',
  component TEXT, units TEXT DEFAULT '', value_type TEXT DEFAULT 'ABS', block TEXT,
  expression TEXT, is_constant INTEGER DEFAULT 0, is_derived INTEGER DEFAULT 0,
  extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_code_object$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, agent_id INTEGER, uri TEXT DEFAULT '',
  load_base BIGINT DEFAULT 0, load_size BIGINT DEFAULT 0, load_delta BIGINT DEFAULT 0,
  storage_type TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_kernel_symbol$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, code_object_id INTEGER DEFAULT 1, kernel_name TEXT,
  display_name TEXT, kernel_object INTEGER DEFAULT 0, kernarg_segment_size INTEGER DEFAULT 0,
  kernarg_segment_alignment INTEGER DEFAULT 0, group_segment_size INTEGER DEFAULT 0,
  private_segment_size INTEGER DEFAULT 0, sgpr_count INTEGER, arch_vgpr_count INTEGER,
  accum_vgpr_count INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_track$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, name_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_event$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', category_id INTEGER,
  stack_id INTEGER, parent_stack_id INTEGER DEFAULT 0, correlation_id INTEGER DEFAULT 0,
  call_stack JSONB DEFAULT '{}', line_info JSONB DEFAULT '{}', extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_arg$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', event_id INTEGER,
  position INTEGER, type TEXT DEFAULT '', name TEXT, value TEXT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_pmc_event$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', event_id INTEGER,
  pmc_id INTEGER, value REAL, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_region$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, start BIGINT, end BIGINT, name_id INTEGER,
  event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_sample$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G', track_id INTEGER,
  timestamp BIGINT, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_kernel_dispatch$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, agent_id INTEGER, kernel_id INTEGER,
  dispatch_id INTEGER, queue_id INTEGER, stream_id INTEGER, start BIGINT, end BIGINT,
  private_segment_size INTEGER, group_segment_size INTEGER, workgroup_size_x INTEGER,
  workgroup_size_y INTEGER, workgroup_size_z INTEGER, grid_size_x INTEGER, grid_size_y INTEGER,
  grid_size_z INTEGER, region_name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_gpu_pc_sample$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, timestamp BIGINT, dispatch_id INTEGER, correlation_id INTEGER,
  code_object_id INTEGER, code_object_offset INTEGER, exec_mask TEXT, wave_issued INTEGER,
  inst_type INTEGER, stall_reason INTEGER, wave_count INTEGER);
CREATE TABLE rocpd_disassembly_data$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, code_object_id INTEGER, code_object_offset INTEGER, instruction TEXT,
  comment TEXT, UNIQUE (code_object_id, code_object_offset));
CREATE TABLE rocpd_memory_copy$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, start BIGINT, end BIGINT, name_id INTEGER,
  dst_agent_id INTEGER, dst_address INTEGER DEFAULT 0, src_agent_id INTEGER,
  src_address INTEGER DEFAULT 0, size INTEGER, queue_id INTEGER, stream_id INTEGER,
  region_name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_memory_allocate$U (id INTEGER PRIMARY KEY, guid TEXT DEFAULT '$G',
  nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, agent_id INTEGER, type TEXT, level TEXT,
  start BIGINT, end BIGINT, address INTEGER, size INTEGER, queue_id INTEGER, stream_id INTEGER,
  event_id INTEGER, extdata JSONB DEFAULT '{}');

INSERT INTO rocpd_metadata$U VALUES (1, 'schema_version', '3'), (2, 'uuid', '$U'), (3, 'guid', '$G');

-- Three views of our own serve the rest. In our files a process's id is its pid.
CREATE VIEW rtl_event AS
  SELECT e.*, s.string AS category FROM rocpd_event e JOIN rocpd_string s ON s.id = e.category_id;
CREATE VIEW rtl_gpu_work AS
  SELECT agent_id, start, end FROM rocpd_kernel_dispatch
  UNION ALL SELECT dst_agent_id, start, end FROM rocpd_memory_copy;
CREATE VIEW rtl_duration AS
  SELECT display_name AS name, end - start AS ns, 1 AS is_kernel
    FROM rocpd_kernel_dispatch JOIN rocpd_info_kernel_symbol s ON s.id = kernel_id
  UNION ALL SELECT string, end - start, 0 FROM rocpd_memory_copy JOIN rocpd_string s ON s.id = name_id
  UNION ALL SELECT string, end - start, 0 FROM rocpd_region JOIN rocpd_string s ON s.id = name_id;

CREATE VIEW processes AS
  SELECT nid, machine_id, system_name, hostname, release AS system_release,
         version AS system_version, p.guid, ppid, pid, init, start, end, fini, command
  FROM rocpd_info_process p JOIN rocpd_info_node n ON n.id = nid;
CREATE VIEW threads AS
  SELECT p.nid, machine_id, system_name, hostname, system_release, system_version, p.guid, p.ppid,
         p.pid, tid, t.start, t.end, name
  FROM rocpd_info_thread t JOIN processes p USING (pid);
CREATE VIEW code_objects AS
  SELECT id, guid, nid, pid, agent_id AS agent_abs_index, uri, load_base, load_size, load_delta,
         storage_type AS storage_type_str, NULL AS code_object_size, NULL AS storage_type,
         NULL AS memory_base, NULL AS memory_size
  FROM rocpd_info_code_object;
CREATE VIEW kernel_symbols AS
  SELECT id, guid, nid, pid, code_object_id, kernel_name, display_name, kernel_object,
         kernarg_segment_size, kernarg_segment_alignment, group_segment_size, private_segment_size,
         sgpr_count, arch_vgpr_count, accum_vgpr_count, NULL AS kernel_symbol_size, id AS kernel_id,
         NULL AS kernel_code_entry_byte_offset, display_name AS formatted_kernel_name,
         display_name AS demangled_kernel_name,
         json_extract(extdata, '$.truncated_kernel_name') AS truncated_kernel_name,
         NULL AS kernel_address
  FROM rocpd_info_kernel_symbol;

CREATE VIEW regions AS
  SELECT r.id, r.guid, category, string AS name, r.nid, r.pid, t.tid, r.start, r.end,
         r.end - r.start AS duration, event_id, stack_id, parent_stack_id,
         correlation_id AS corr_id, e.extdata, call_stack, line_info
  FROM rocpd_region r JOIN rtl_event e ON e.id = event_id JOIN rocpd_string s ON s.id = name_id
  JOIN rocpd_info_thread t ON t.id = r.tid;
CREATE VIEW samples AS
  SELECT r.id, r.guid, category, string AS name, k.nid, k.pid, t.tid, timestamp, event_id, stack_id,
         parent_stack_id, correlation_id AS corr_id, e.extdata, call_stack, line_info
  FROM rocpd_sample r JOIN rtl_event e ON e.id = event_id JOIN rocpd_track k ON k.id = track_id
  JOIN rocpd_string s ON s.id = name_id JOIN rocpd_info_thread t ON t.id = k.tid;
CREATE VIEW sample_regions AS
  SELECT id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS end,
         0 AS duration, event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info
  FROM samples;
CREATE VIEW regions_and_samples AS SELECT * FROM regions UNION ALL SELECT * FROM sample_regions;
CREATE VIEW region_args AS
  SELECT r.id, r.guid, nid, pid, type, name, value FROM rocpd_region r JOIN rocpd_arg USING (event_id);
CREATE VIEW events_args AS
  SELECT event_id, category, stack_id, parent_stack_id, correlation_id, position AS arg_position,
         type AS arg_type, name AS arg_name, value AS arg_value, call_stack, line_info, a.extdata
  FROM rocpd_arg a JOIN rtl_event e ON e.id = event_id;
CREATE VIEW stream_args AS
  SELECT a.id AS argument_id, event_id, position AS arg_position, type AS arg_type,
         value AS arg_value, s.id AS stream_id, nid, pid, s.name AS stream_name, s.extdata
  FROM rocpd_arg a JOIN rocpd_info_stream s ON s.id = json_extract(a.extdata, '$.stream_id');

CREATE VIEW kernels AS
  SELECT k.id, k.guid, t.tid, category, string AS region, display_name AS name, k.nid, k.pid,
         absolute_index AS agent_abs_index, logical_index AS agent_log_index,
         type_index AS agent_type_index, a.type AS agent_type, code_object_id, kernel_id,
         dispatch_id, stream_id, queue_id, q.name AS queue, m.name AS stream, k.start, k.end,
         k.end - k.start AS duration, grid_size_x AS grid_x, grid_size_y AS grid_y,
         grid_size_z AS grid_z, workgroup_size_x AS workgroup_x, workgroup_size_y AS workgroup_y,
         workgroup_size_z AS workgroup_z, k.group_segment_size AS lds_size,
         k.private_segment_size AS scratch_size, arch_vgpr_count AS vgpr_count, accum_vgpr_count,
         sgpr_count, y.group_segment_size AS static_lds_size,
         y.private_segment_size AS static_scratch_size, stack_id, parent_stack_id,
         correlation_id AS corr_id
  FROM rocpd_kernel_dispatch k JOIN rtl_event e ON e.id = event_id
  JOIN rocpd_info_kernel_symbol y ON y.id = kernel_id JOIN rocpd_string s ON s.id = region_name_id
  JOIN rocpd_info_agent a ON a.id = agent_id JOIN rocpd_info_thread t ON t.id = k.tid
  JOIN rocpd_info_queue q ON q.id = queue_id JOIN rocpd_info_stream m ON m.id = stream_id;
CREATE VIEW memory_copies AS
  SELECT c.id, c.guid, category, c.nid, c.pid, t.tid, c.start, c.end, c.end - c.start AS duration,
         s.string AS name, r.string AS region_name, stream_id, queue_id, m.name AS stream_name,
         q.name AS queue_name, size, dst.name AS dst_device,
         dst.absolute_index AS dst_agent_abs_index, dst.logical_index AS dst_agent_log_index,
         dst.type_index AS dst_agent_type_index, dst.type AS dst_agent_type, dst_address,
         src.name AS src_device, src.absolute_index AS src_agent_abs_index,
         src.logical_index AS src_agent_log_index, src.type_index AS src_agent_type_index,
         src.type AS src_agent_type, src_address, stack_id, parent_stack_id,
         correlation_id AS corr_id
  FROM rocpd_memory_copy c JOIN rtl_event e ON e.id = event_id
  JOIN rocpd_string s ON s.id = name_id JOIN rocpd_string r ON r.id = region_name_id
  JOIN rocpd_info_agent dst ON dst.id = dst_agent_id JOIN rocpd_info_agent src ON src.id = src_agent_id
  JOIN rocpd_info_thread t ON t.id = c.tid
  JOIN rocpd_info_queue q ON q.id = queue_id JOIN rocpd_info_stream m ON m.id = stream_id;
CREATE VIEW memory_allocations AS
  SELECT x.id, x.guid, category, x.nid, x.pid, t.tid, x.start, x.end, x.end - x.start AS duration,
         x.type, level, a.name AS agent_name, absolute_index AS agent_abs_index,
         logical_index AS agent_log_index, type_index AS agent_type_index, a.type AS agent_type,
         address, size, queue_id, q.name AS queue_name, stream_id, m.name AS stream_name, stack_id,
         parent_stack_id, correlation_id AS corr_id
  FROM rocpd_memory_allocate x JOIN rtl_event e ON e.id = event_id
  JOIN rocpd_info_thread t ON t.id = x.tid LEFT JOIN rocpd_info_agent a ON a.id = agent_id
  LEFT JOIN rocpd_info_queue q ON q.id = queue_id LEFT JOIN rocpd_info_stream m ON m.id = stream_id;
CREATE VIEW scratch_memory AS
  SELECT id, guid, nid, pid, type AS operation, agent_name, agent_abs_index, agent_log_index,
         agent_type_index, agent_type, queue_id, tid, NULL AS alloc_flags, start, end, duration,
         size, address, corr_id AS correlation_id, stack_id, parent_stack_id, corr_id, category,
         '{}' AS event_extdata
  FROM memory_allocations WHERE level = 'SCRATCH' ORDER BY start;

CREATE VIEW pmc_info AS
  SELECT id, guid, nid, pid, agent_id AS agent_abs_index, is_constant, is_derived, name,
         description, block, expression
  FROM rocpd_info_pmc;
CREATE VIEW pmc_events AS
  SELECT v.id, v.guid, pmc_id, event_id, category, k.name, k.nid, k.pid, k.dispatch_id, k.start,
         k.end, duration, c.name AS counter_name, value AS counter_value
  FROM rocpd_pmc_event v JOIN rocpd_info_pmc c ON c.id = pmc_id
  JOIN rocpd_kernel_dispatch d USING (event_id) JOIN kernels k ON k.id = d.id;
CREATE VIEW counters_collection AS
  SELECT v.id, v.guid, k.dispatch_id, k.kernel_id, event_id, corr_id AS correlation_id, stack_id,
         parent_stack_id, k.pid, k.tid, d.agent_id, agent_abs_index, agent_log_index,
         agent_type_index, agent_type, k.queue_id, grid_size_x, grid_size_y, grid_size_z,
         grid_x * grid_y * grid_z AS grid_size, k.name AS kernel_name, region AS kernel_region,
         workgroup_size_x, workgroup_size_y, workgroup_size_z,
         workgroup_x * workgroup_y * workgroup_z AS workgroup_size, lds_size AS lds_block_size,
         scratch_size, vgpr_count, accum_vgpr_count, sgpr_count, c.name AS counter_name,
         symbol AS counter_symbol, component, description, block, expression, value_type,
         pmc_id AS counter_id, value, k.start, k.end, is_constant, is_derived, duration, category,
         k.nid, '{}' AS extdata, code_object_id
  FROM rocpd_pmc_event v JOIN rocpd_info_pmc c ON c.id = pmc_id
  JOIN rocpd_kernel_dispatch d USING (event_id) JOIN kernels k ON k.id = d.id;

-- Durations here are in microseconds, and an average is first cut to whole nanoseconds.
CREATE VIEW top_kernels AS
  SELECT name, n AS total_calls, ns / 1e3 AS total_duration, ns / n / 1e3 AS average,
         ns * 1e2 / sum(ns) OVER () AS percentage
  FROM (SELECT name, count(*) AS n, sum(ns) AS ns FROM rtl_duration WHERE is_kernel GROUP BY name)
  ORDER BY ns DESC;
CREATE VIEW top AS
  SELECT name, n AS total_calls, ns / 1e3 AS total_duration, ns / n / 1e3 AS average,
         ns * 1e2 / sum(ns) OVER () AS percentage
  FROM (SELECT name, count(*) AS n, sum(ns) AS ns FROM rtl_duration GROUP BY name)
  ORDER BY ns DESC;
CREATE VIEW busy AS
  SELECT agent_id, type, ns AS GpuTime, span AS WallTime, 1.0 * ns / span AS Busy
  FROM (SELECT agent_id, sum(end - start) AS ns FROM rtl_gpu_work GROUP BY agent_id)
  JOIN rocpd_info_agent a ON a.id = agent_id, (SELECT max(end) - min(start) AS span FROM rtl_gpu_work);
