<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="flat" prefix="node-" suffix="" radical="0-1024" speed="1Gf" bw="10Gbps" lat="5us"
           sharing_policy="SPLITDUPLEX"/>
</platform>
