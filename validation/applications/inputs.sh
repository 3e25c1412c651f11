# shellcheck shell=bash
# shellcheck disable=SC2034
# prepare_NAME RANKS writes an application's input and sets `program`. After a run, answer_of_NAME
# prints its results, less all timings.

# 4,000 Lennard-Jones atoms.
prepare_lammps() {
  cat >in.melt <<END
units lj
lattice fcc 0.8442
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 4928 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify every 10 delay 0 check no
fix motion all nve
thermo 20
run $(($1 == 2 ? 200 : 60))
END
  program=(lmp -in in.melt -log none)
}

answer_of_lammps() { sed -n '/^ *Step/,/^Loop/{/^Loop/!p}' last.log; }

# A box of water with PME. Load balancing and tuning follow the clock, so they are off.
prepare_gromacs() {
  if [[ ! -e water.tpr ]]; then
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' \
      '[ system ]' water '[ molecules ]' >water.top
    printf '%s\n' 'dt = 0.002' 'coulombtype = PME' 'rcoulomb = 0.9' 'rvdw = 0.9' 'gen-vel = yes' \
      'gen-seed = 1' 'nstlog = 20' 'nstcalcenergy = 20' >water.mdp
    gmx -quiet solvate -cs spc216.gro -box 4 -o water.gro -p water.top >gromacs.log 2>&1
    gmx -quiet grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2 >>gromacs.log 2>&1
  fi
  program=(gmx_mpi -quiet -nobackup mdrun -s water.tpr -nsteps $(($1 == 2 ? 100 : 20)) -ntomp 1
    -npme 0 -dlb no -notunepme -reprod -pin off -noconfout)
}

answer_of_gromacs() { grep -A4 'Energies (kJ/mol)' md.log; }

prepare_hpcc() {
  awk -v rows=$(($1 == 2 ? 1 : 2)) -v ranks="$1" '
    $2 == "Ns" { $1 = 500 } $2 == "Ps" { $1 = rows } $2 == "Qs" { $1 = ranks / rows } 1' \
    /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
  rm -f hpccoutf.txt
  program=(hpcc)
}

answer_of_hpcc() {
  grep -E '^(Success|HPL_[A-Za-z]*norm[I1]|PTRANS_residual|MPIRandomAccess_(LCG_)?Errors|MPIFFT_N)=' hpccoutf.txt
  rm hpccoutf.txt
}

prepare_wave() {
  [[ -e wave ]] || mpif90 -O2 "$STUDY/wave.f90" -o wave
  program=(./wave $(($1 == 2 ? 100 : 30)))
}

answer_of_wave() { grep '^step' last.log; }
