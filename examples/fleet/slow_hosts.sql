-- Which host is slow? Its kernels' time, beside what the median host needs for the same kernels.
-- Collectives are left out: they last longest on the hosts that are not late.
with by_host as (
    select host, name, grid_x, grid_y, grid_z, count(*) as calls, median(duration_ns) as ns
    from kernels where category <> 'COMM' and host is not null
    group by host, name, grid_x, grid_y, grid_z),
compared as (
    select host, calls, ns, median(ns) over (partition by name, grid_x, grid_y, grid_z) as usual_ns
    from by_host)
select host, round(sum(calls * ns) / sum(calls * usual_ns), 2) as ratio
from compared where usual_ns > 0 group by host order by ratio desc, host limit 10
