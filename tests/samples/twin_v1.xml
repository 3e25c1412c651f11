<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="network/TCP-gamma" value="0"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="network/weight-S" value="0"/>
    <prop id="smpi/async-small-thresh" value="65536"/>
    <prop id="smpi/bw-factor" value="0:1.62745;67:1.12851;213:1.04651;506:1.0221;973:1.00292;10019:1.00042;65551:1.00001;48957026:1.0001"/>
    <prop id="smpi/lat-factor" value="0:1.00029;67:1.0019;213:1.00548;506:1.01168;973:1.01658;10019:1.01658;65551:1.17098;48957026:26.8152"/>
    <prop id="smpi/ois" value="0:0:0"/>
    <prop id="smpi/or" value="0:0:0"/>
    <prop id="smpi/os" value="0:0:0"/>
    <prop id="smpi/send-is-detached-thresh" value="65536"/>
    <prop id="smpi/simulate-computation" value="no"/>
  </config>
  <zone id="mpitwin:platform" routing="Full">
    <prop id="mpitwin/twin" value="1"/>
    <prop id="mpitwin/twin/burst" value="0"/>
    <prop id="mpitwin/twin/fitted" value="ping_pong,,,one_way_time,2,8 1024 1048576"/>
    <prop id="mpitwin/twin/level/0/costs" value="0 1.9923861e-06 0 0 0 0 0; 8 2e-06 0 0 0 7.6139418e-09 0; 1024 3e-06 0 0 0 9.7458456e-07 0; 65535 6.4397875e-05 0 0 0 6.237246e-05 0; 65536 6.4398827e-05 0 0 0 6.2373412e-05 0; 1048576 0.001 0 0 0 0.00099797458 0; 1073741824 1.021928 0 0 0 1.021926 0; 2147483648 2.043854 0 0 0 2.0438519 0"/>
    <prop id="mpitwin/twin/level/0/height" value="0"/>
    <prop id="mpitwin/twin/level/0/name" value="switch"/>
    <prop id="mpitwin/twin/level/0/noise" value="8 0.95 0.95 0.95 0.95 0.95 0.95 1 1.05 1.05 1.05 1.05 1.05 1.05 1.05 1.05 1.05 1.05 1.05"/>
    <prop id="mpitwin/twin/level/0/route" value="1.9923860581622676e-06 1050704112.3370112"/>
    <prop id="mpitwin/twin/levels" value="1"/>
    <prop id="mpitwin/twin/ranks" value="2"/>
    <prop id="mpitwin/twin/sizes" value="8 1048576"/>
    <zone id="mpitwin:links" routing="None">
      <link id="node-0-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX"/>
      <link id="node-1-link" bandwidth="1050704112.3370112Bps" latency="9.961930290811338e-07s" sharing_policy="SPLITDUPLEX"/>
      <link id="loopback" bandwidth="160Gbps" latency="200ns" sharing_policy="FATPIPE"/>
    </zone>
    <zone id="switch" routing="Cluster">
      <host id="node-0" speed="1Gf"/>
      <host id="node-1" speed="1Gf"/>
      <router id="switch:router"/>
      <host_link id="node-0" up="node-0-link_UP" down="node-0-link_DOWN"/>
      <host_link id="node-1" up="node-1-link_UP" down="node-1-link_DOWN"/>
      <route src="node-0" dst="node-0">
        <link_ctn id="loopback"/>
      </route>
      <route src="node-1" dst="node-1">
        <link_ctn id="loopback"/>
      </route>
    </zone>
  </zone>
</platform>
