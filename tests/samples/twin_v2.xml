<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="network/TCP-gamma" value="0" />
    <prop id="network/crosstraffic" value="0" />
    <prop id="network/weight-S" value="0" />
    <prop id="smpi/allreduce" value="ompi" />
    <prop id="smpi/async-small-thresh" value="65536" />
    <prop id="smpi/bw-factor" value="0:1.62745;67:1.12851;213:1.04651;506:1.0221;973:1.00292;10019:1.00042;65551:1.00001;48957026:1.0001" />
    <prop id="smpi/lat-factor" value="0:1.00029;67:1.0019;213:1.00548;506:1.01168;973:1.01658;10019:1.01658;65551:1.17098;48957026:26.8152" />
    <prop id="smpi/ois" value="0:0:0" />
    <prop id="smpi/or" value="0:0:0" />
    <prop id="smpi/os" value="0:0:0" />
    <prop id="smpi/reduce" value="binomial" />
    <prop id="smpi/send-is-detached-thresh" value="65536" />
    <prop id="smpi/simulate-computation" value="no" />
  </config>
  <zone id="mpitwin:platform" routing="Full">
    <prop id="mpitwin/twin" value="2" />
    <prop id="mpitwin/twin/burst" value="0" />
    <prop id="mpitwin/twin/fitted" value="ping_pong,,,one_way_time,2,8 1024 1048576" />
    <prop id="mpitwin/twin/hosts" value="2" />
    <prop id="mpitwin/twin/level/0/costs" value="0 1.9923861e-06 0 0 0 0 0; 8 2e-06 0 0 0 7.6139418e-09 0; 1024 3e-06 0 0 0 9.7458456e-07 0; 65535 6.4397875e-05 0 0 0 6.237246e-05 0; 65536 6.4398827e-05 0 0 0 6.2373412e-05 0; 1048576 0.001 0 0 0 0.00099797458 0; 1073741824 1.021928 0 0 0 1.021926 0; 2147483648 2.043854 0 0 0 2.0438519 0" />
    <prop id="mpitwin/twin/level/0/height" value="0" />
    <prop id="mpitwin/twin/level/0/name" value="rack-0" />
    <prop id="mpitwin/twin/level/0/noise" value="" />
    <prop id="mpitwin/twin/level/0/route" value="1.9923860581622676e-06 1050704112.3370112" />
    <prop id="mpitwin/twin/level/0/sizes" value="8; 1024; 1048576" />
    <prop id="mpitwin/twin/levels" value="1" />
    <prop id="mpitwin/twin/library" value="" />
    <prop id="mpitwin/twin/links" value="uplink1 1050704112.3370112 assumed 0 assumed; host 1050704112.3370112 measured 9.961930290811338e-07 measured; loopback 20000000000 assumed 2e-07 assumed" />
    <prop id="mpitwin/twin/ranks" value="2" />
    <prop id="mpitwin/twin/ranks_per_host" value="1" />
    <prop id="mpitwin/twin/sizes" value="8 1048576" />
    <zone id="mpitwin:links" routing="None">
      <link id="rack-0-uplink" bandwidth="1050704112.3370112Bps" latency="0s" sharing_policy="SPLITDUPLEX" />
      <link id="rack-1-uplink" bandwidth="1050704112.3370112Bps" latency="0s" sharing_policy="SPLITDUPLEX" />
      <link id="node-0-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX" />
      <link id="loopback" bandwidth="160Gbps" latency="200ns" sharing_policy="FATPIPE" />
      <link id="node-1-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX" />
      <link id="node-2-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX" />
      <link id="node-3-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX" />
    </zone>
    <zone id="core" routing="DijkstraCache">
      <zone id="core:hub" routing="Cluster">
        <router id="core:router" />
      </zone>
      <zone id="rack-0" routing="Cluster">
        <host id="node-0" speed="1Gf" core="8" />
        <host id="node-1" speed="1Gf" core="8" />
        <router id="rack-0:router" />
        <host_link id="node-0" up="node-0-link_UP" down="node-0-link_DOWN" />
        <host_link id="node-1" up="node-1-link_UP" down="node-1-link_DOWN" />
        <route src="node-0" dst="node-0" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
        <route src="node-1" dst="node-1" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
      </zone>
      <zone id="rack-1" routing="Cluster">
        <host id="node-2" speed="1Gf" core="8" />
        <host id="node-3" speed="1Gf" core="8" />
        <router id="rack-1:router" />
        <host_link id="node-2" up="node-2-link_UP" down="node-2-link_DOWN" />
        <host_link id="node-3" up="node-3-link_UP" down="node-3-link_DOWN" />
        <route src="node-2" dst="node-2" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
        <route src="node-3" dst="node-3" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
      </zone>
      <zoneRoute src="rack-0" dst="core:hub" gw_src="rack-0:router" gw_dst="core:router">
        <link_ctn id="rack-0-uplink" direction="UP" />
      </zoneRoute>
      <zoneRoute src="rack-1" dst="core:hub" gw_src="rack-1:router" gw_dst="core:router">
        <link_ctn id="rack-1-uplink" direction="UP" />
      </zoneRoute>
    </zone>
  </zone>
</platform>
