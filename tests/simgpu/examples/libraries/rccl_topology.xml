<!-- An AMD host. On an Intel one, this RCCL ignores NCCL_P2P_DISABLE. -->
<system version="2">
  <cpu numaid="0" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="1"/>
</system>
