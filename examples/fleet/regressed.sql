-- Which kernel regressed this week? The week ends with the latest run. A kernel is compared with
-- itself on the same grid, and by its median, so that a change in the mix of jobs does not count.
with dated as (
    select run, cast(date as timestamp) > max(cast(date as timestamp)) over () - interval 7 days as is_new
    from runs where date is not null),
times as (
    select name, grid_x, grid_y, grid_z,
           median(case when not is_new then duration_ns end) as before_ns,
           median(case when is_new then duration_ns end) as now_ns,
           count(case when is_new then 1 end) as calls
    from kernels join dated using (run) group by name, grid_x, grid_y, grid_z)
select name, round(sum(calls * now_ns) / sum(calls * before_ns), 2) as ratio,
       round(sum(calls * (now_ns - before_ns)) / 1e6, 3) as lost_ms
from times where now_ns > 1.05 * before_ns and before_ns > 0
group by name order by lost_ms desc limit 10
