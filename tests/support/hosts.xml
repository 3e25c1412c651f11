<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="tests" prefix="host" suffix="" radical="0-7" speed="1Gf" bw="1GBps" lat="1us"/>
</platform>
