<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Two racks of four hosts. Each rack's uplink is as fast as one host: 4:1 oversubscribed. -->
<platform version="4.1">
  <zone id="core" routing="Full">
    <cluster id="rack-0" prefix="node-" suffix="" radical="0-3" speed="1Gf" bw="200Mbps" lat="2us"
             sharing_policy="SPLITDUPLEX" router_id="rack-0-router"/>
    <cluster id="rack-1" prefix="node-" suffix="" radical="4-7" speed="1Gf" bw="200Mbps" lat="2us"
             sharing_policy="SPLITDUPLEX" router_id="rack-1-router"/>
    <link id="uplink-0" bandwidth="200Mbps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <link id="uplink-1" bandwidth="200Mbps" latency="2us" sharing_policy="SPLITDUPLEX"/>
    <zoneRoute src="rack-0" dst="rack-1" gw_src="rack-0-router" gw_dst="rack-1-router">
      <link_ctn id="uplink-0" direction="UP"/>
      <link_ctn id="uplink-1" direction="DOWN"/>
    </zoneRoute>
  </zone>
</platform>
