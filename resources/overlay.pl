# Runs a sandbox on overlays, which hold back what it writes, and then reports what that was (checkout/rehearsal/overlay.ts).
#
# It runs outside the command's sandbox, in a mount namespace that bubblewrap has made for it. It mounts the overlays itself
# because bubblewrap can do so only from version 0.11. Like sandbox-init.pl, it loads no module.
#
# Usage: perl -t overlay.pl SCRATCH MOST_CHANGES [KIND PATH]… -- PROGRAM [ARGUMENT…]
#   report    An overlay whose changes are reported. The Nth overlay keeps them in SCRATCH/N/upper.
#   discard   An overlay whose changes are not.
#   file      A protected file. An empty one stands in for it, and opening that ends the command.
#   git       A git folder that must not be read. Its stand-in has only a HEAD, which git opens first.
#
# SCRATCH/report gets records that end in a NUL:
#   failed MESSAGE | opened PATH | too-many | wrote N | changed N MODE SIZE LINKS MODE SIZE LINKS PATH | done
# A change has the side before and then the side after. A mode of 0 means that nothing is there.
use strict;

# Taint checks are on only so that PERL5LIB and PERL5OPT, which may lead into the project, are ignored.
$SIG{__WARN__} = sub { };

my ($scratch, $most_changes) = splice @ARGV, 0, 2;
my (@overlays, @stand_ins);
while ((my $kind = shift) ne '--') {
  push @{ $kind =~ /^(?:report|discard)$/ ? \@overlays : \@stand_ins }, { kind => $kind, path => shift };
}

mkdir substr($scratch, 0, pos $scratch), 0700 while $scratch =~ m{[^/]+}g;
chdir $scratch and open my $report, '>:raw', 'report' or die "Cannot use $scratch: $!\n";

sub record { print $report "@_\0" }

sub finish {
  record @_;
  close $report;
  exit;
}

sub fail { finish 'failed', "$_[0]: $!" }

sub write_file {
  my ($path, $text) = @_;
  open my $file, '>', $path or fail "cannot write $scratch/$path";
  print $file $text;
}

# ---- System calls

# By the machine field of an ELF header.
my %architectures = (
  62  => { mount => 165, getxattr => 191, prctl => 157, inotify_init1 => 294, inotify_add_watch => 254, pidfd_open => 434 },
  183 => { mount => 40,  getxattr => 8,   prctl => 167, inotify_init1 => 26,  inotify_add_watch => 27,  pidfd_open => 434 },
);
open my $program, '<:raw', '/proc/self/exe' or fail 'cannot read /proc';
sysread $program, my $header, 20;
my $calls = $architectures{ unpack 'x18 v', $header } or finish 'failed', 'the processor is neither x86-64 nor ARM64';

sub call {
  my ($name, @arguments) = @_;
  return syscall $calls->{$name}, @arguments;
}

sub handle_for {
  my ($name, @arguments) = @_;
  my $descriptor = call $name, @arguments;
  $descriptor >= 0 and open my $handle, '<&=', $descriptor or fail "$name failed";
  return $handle;
}

my ($NO_SUID_OR_DEVICES, $BIND, $CLOSE_ON_EXEC, $IN_OPEN) = (6, 4096, 0x80000, 0x20);
my ($TYPE, $FOLDER, $DEVICE) = (0170000, 0040000, 0020000);

sub cover { call('mount', $_[0], $_[1], 0, $BIND, 0) == 0 or fail "cannot cover $_[1]" }

# ---- The mounts

# An overlay shows only an empty folder in the place of a mount.
sub refuse_inner_mounts {
  open my $table, '<', '/proc/self/mountinfo' or fail 'cannot list the mounts';
  for my $point (map { (split / /)[4] =~ s/\\(\d{3})/chr oct $1/ger } <$table>) {
    finish 'failed', "$point is a mount point" if grep { index($point, "$_->{path}/") == 0 } @overlays;
  }
}

sub mount_overlay {
  my ($index) = @_;
  my $overlay = $overlays[$index];
  # Through this handle the folder stays in reach under the mount.
  opendir $overlay->{handle}, $overlay->{path} or fail "cannot open $overlay->{path}";
  $overlay->{lower} = '/proc/self/fd/' . fileno $overlay->{handle};
  mkdir $_ for $index, "$index/upper", "$index/work";
  my ($mode, $owner, $group) = (stat $overlay->{path})[2, 4, 5];
  chown $owner, $group, "$index/upper";
  chmod $mode & 07777, "$index/upper";
  my $options = "lowerdir=$overlay->{lower},upperdir=$index/upper,workdir=$index/work,userxattr,volatile";
  call('mount', 'overlay', $overlay->{path}, 'overlay', $NO_SUID_OR_DEVICES, $options) == 0
    or fail 'an overlay cannot be mounted';
  # The kernel makes it so that not even its owner could remove it.
  chmod 0700, "$index/work/work";
}

# Programs look up their user and `localhost`, and learn of no other. The time of these files is the rehearsal's start.
sub replace_system_files {
  my %texts = (
    passwd => join(':', (getpwuid $<)[0] // 'user', 'x', $<, $( + 0, (getpwuid $<)[6] // '', $ENV{HOME}, "/bin/sh\n"),
    group  => join(':', (getgrgid $()[0] // 'user', 'x', $( + 0, "\n"),
    hosts  => "127.0.0.1 localhost\n::1 localhost\n",
  );
  for my $name (keys %texts) {
    write_file $name, $texts{$name};
    cover $name, "/etc/$name" if -e "/etc/$name";
  }
}

my %watched;

sub place_stand_ins {
  my $events = handle_for 'inotify_init1', $CLOSE_ON_EXEC;
  for my $index (grep { -e $stand_ins[$_]{path} } 0 .. $#stand_ins) {
    my ($kind, $path) = @{ $stand_ins[$index] }{qw(kind path)};
    my $name = "stand-in-$index";
    my $file = $kind eq 'git' ? "$name/HEAD" : $name;
    mkdir $name if $kind eq 'git';
    write_file $file, '';
    cover $name, $path;
    my $watch = call 'inotify_add_watch', fileno $events, $file, $IN_OPEN;
    $watch >= 0 or fail "cannot watch $path";
    $watched{$watch} = $path;
  }
  return $events;
}

# ---- The changes

sub names_in {
  opendir my $folder, $_[0] or fail "cannot list $_[0]";
  return sort grep { $_ ne '.' && $_ ne '..' } readdir $folder;
}

# A deleted entry is a device with the number 0.
sub side {
  my ($mode, $links, $device, $size) = (lstat $_[0])[2, 3, 6, 7];
  return !$mode || (($mode & $TYPE) == $DEVICE && !$device) ? (0, 0, 0) : ($mode, $size, $links);
}

my $changes = 0;

# `$was` and `$is` say whether each side has the folder above. In a `$replaced` one, what the upper side lacks is gone.
sub compare {
  my ($index, $path, $was, $is, $replaced) = @_;
  my ($lower, $upper) = ("$overlays[$index]{lower}/$path", "$index/upper/$path");
  my @before = $was ? side $lower : (0, 0, 0);
  my @after = $is ? side $upper : (0, 0, 0);
  my ($was_folder, $is_folder) = map { ($_ & $TYPE) == $FOLDER } $before[0], $after[0];
  if ($before[0] != $after[0] || ($after[0] && !$is_folder)) {
    finish 'too-many' if ++$changes > $most_changes;
    record 'changed', $index, @before, @after, $path;
  }
  $replaced ||= !$is_folder || call('getxattr', $upper, 'user.overlay.opaque', 0, 0) > 0;
  my %names = map { $_ => 1 } ($is_folder ? names_in $upper : ()), ($was_folder && $replaced ? names_in $lower : ());
  compare($index, $path eq '.' ? $_ : "$path/$_", $was_folder, $is_folder, $replaced) for sort keys %names;
}

# ---- The command

refuse_inner_mounts;
replace_system_files;
mount_overlay $_ for 0 .. $#overlays;
my $events = @stand_ins && place_stand_ins;

my $child = fork // fail 'cannot start the command';
if (!$child) {
  # Bubblewrap refuses to start with capabilities that an ordinary user would not have.
  my ($AMBIENT_CAPABILITIES, $CLEAR_ALL) = (47, 4);
  call 'prctl', $AMBIENT_CAPABILITIES, $CLEAR_ALL, 0, 0, 0;
  exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\n";
}

if ($events) {
  my $exit = handle_for 'pidfd_open', $child + 0, 0;
  my $sources = '';
  vec($sources, fileno $_, 1) = 1 for $events, $exit;
  my $readable;
  1 until select($readable = $sources, undef, undef, undef) > 0;
  if (vec $readable, fileno $events, 1) {
    kill 'KILL', $child;
    waitpid $child, 0;
    sysread $events, my $event, 4096;
    finish 'opened', $watched{ unpack 'l', $event };
  }
}
waitpid $child, 0;
my $code = $? & 127 ? 128 + ($? & 127) : $? >> 8;

for my $index (0 .. $#overlays) {
  record 'wrote', $index if () = names_in "$index/upper";
  compare $index, '.', 1, 1, 0 if $overlays[$index]{kind} eq 'report';
}
record 'done';
close $report or die "Cannot write $scratch/report: $!\n";
exit $code;
