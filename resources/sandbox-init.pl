# The first process of a command's sandbox on Linux. It starts the command, ends it if it exhausts memory or
# processes, and joins the sandbox's private network to Tenon (checkout/shell/sandbox/relay.ts).
#
# It is Perl because nearly every Linux has that, also behind SSH, and it starts in two milliseconds. It loads no
# module for the same reason, so the system's constants are spelled out. It is no guard: Tenon decides every connection.
#
# Usage: perl sandbox-init.pl MEMORY_MB PROCESSES PROXY_PORT IS_JOB ONE_PIPE PROGRAM [ARGUMENT…]
# A limit of 0 is the default one. PROXY_PORT is 0 where the network is not private.
use strict;

my ($memory_limit, $process_limit, $proxy_port, $is_job, $one_pipe, @command) = @ARGV;
my ($token, $git_settings) = delete @ENV{qw(TENON_RELAY_TOKEN TENON_GIT_SETTINGS)};
my $joins_network = $token && $proxy_port;
# Perl is started with no locale, which would take time to load.
$ENV{LC_ALL} = delete $ENV{TENON_LC_ALL} or delete $ENV{LC_ALL};
$$ == 1 or die "This must be the first process of a sandbox.\n";

my ($AF_UNIX, $AF_INET, $AF_INET6, $SOCK_STREAM, $SOL_SOCKET, $SO_REUSEADDR) = (1, 2, 10, 1, 1, 2);
my ($IPPROTO_TCP, $TCP_NODELAY, $EINTR, $EADDRINUSE, $WNOHANG, $SYS_PIDFD_OPEN) = (6, 1, 4, 98, 1, 434);
my $TICK_SECONDS = 0.2;
# The size of a Unix socket's address. A connect() with an address of this size is not intercepted.
my $UNWATCHED_SIZE = 110;

sub slurp {
  open my $file, '<:raw', $_[0] or return '';
  local $/;
  return <$file> // '';
}

# ---- The event loop's sources, by file descriptor

my %watched;

sub watch { $watched{ fileno $_[0] } = { handle => $_[0], on_readable => $_[1] } }

sub unwatch {
  delete $watched{ fileno $_[0] };
  close $_[0];
}

# Most commands are over before they need what follows __DATA__, so that is compiled at the first call into it.
sub AUTOLOAD {
  eval(do { local $/; <DATA> } . ';1') or die $@;
  our $AUTOLOAD;
  defined &$AUTOLOAD or die "There is no $AUTOLOAD.\n";
  goto &$AUTOLOAD;
}

# ---- Sockets

sub loopback_addresses {
  my ($port) = @_;
  return (pack('S n C4 x8', $AF_INET, $port, 127, 0, 0, 1), pack('S n x19 C x4', $AF_INET6, $port, 1));
}

sub new_socket {
  socket my $socket, unpack('S', $_[0]), $SOCK_STREAM, 0 or return;
  binmode $socket;
  return $socket;
}

# Sockets that are bound to the port on both loopbacks, or none if a program in the sandbox listens there.
sub bind_loopback {
  my @sockets;
  for my $address (loopback_addresses($_[0])) {
    my $socket = new_socket($address) or next;
    setsockopt $socket, $SOL_SOCKET, $SO_REUSEADDR, 1;
    if (bind $socket, $address) { push @sockets, $socket }
    elsif ($! == $EADDRINUSE) { return }
  }
  return @sockets;
}

sub serve {
  my ($request, $on_accept, @sockets) = @_;
  for my $socket (@sockets) {
    listen $socket, 512;
    watch $socket, sub {
      accept my $client, $socket or return;
      binmode $client;
      carry($client, $request);
      $on_accept->();
    };
  }
}

# By the machine field of an ELF header.
my %architectures = (
  62  => { audit => 0xC000003E, seccomp => 317, connect => 42,  getxattr => 191, rename => 82, renames => [82, 264, 316] },
  183 => { audit => 0xC00000B7, seccomp => 277, connect => 203, getxattr => 8,   rename => -1, renames => [38, 276] },
);

# Holds each connect() to a port that nothing here listens on until Tenon has answered; see seccomp_unotify(2).
# The call itself always goes on unchanged, and so is refused unless the port has been mirrored.
# With a copy of git's settings, each rename() is held too.
sub intercept_calls {
  open my $program, '<:raw', '/proc/self/exe' or return;
  sysread $program, my $header, 20;
  my $calls = $architectures{ unpack 'x18 v', $header } or return;
  return if slurp('/proc/sys/kernel/osrelease') =~ /^(?:[34]\.|5\.[0-4]\.)/;
  my ($LOAD, $JUMP_IF_EQUAL, $RETURN, $NOTIFY, $ALLOW) = (0x20, 0x15, 0x06, 0x7fc00000, 0x7fff0000);
  my @renames = $git_settings ? @{ $calls->{renames} } : ();
  my $filter = pack '(S C C L)*', (
    $LOAD, 0, 0, 4,  $JUMP_IF_EQUAL, 0, 5 + @renames, $calls->{audit},
    $LOAD, 0, 0, 0,  (map { ($JUMP_IF_EQUAL, 2 + @renames - $_, 0, $renames[$_]) } 0 .. $#renames),
    $JUMP_IF_EQUAL, 0, 3, $joins_network ? $calls->{connect} : -1,
    $LOAD, 0, 0, 32, $JUMP_IF_EQUAL, 1, 0, $UNWATCHED_SIZE,
    $RETURN, 0, 0, $NOTIFY,
    $RETURN, 0, 0, $ALLOW,
  );
  my ($SET_FILTER, $SPEC_ALLOW, $NEW_LISTENER, $WAIT_KILLABLE) = (1, 4, 8, 32);
  my $install = sub { syscall $calls->{seccomp}, $SET_FILTER, $SPEC_ALLOW | $NEW_LISTENER | $_[0], pack('S x6 P', 8 + @renames, $filter) };
  my $descriptor = $install->($WAIT_KILLABLE);
  $descriptor = $install->(0) if $descriptor < 0;
  return if $descriptor < 0;

  open my $listener, '+<&=', $descriptor or die "Cannot watch connections: $!\n";
  watch $listener, sub { answer_call($listener, $calls) };
  return 1;
}

sub join_network {
  serve 'proxy', sub { }, bind_loopback($proxy_port);
  return if intercept_calls();
  mirror($_, 'lasting') for split ' ', read_line(ask_tenon('ports'));
}

# ---- Output
# With ONE_PIPE, both streams go down one real pipe, which keeps their order and lets /dev/stderr be opened.

my $output;

sub pass_output {
  my $count = sysread $output, my $bytes, 2**16;
  return if !defined $count && $! == $EINTR;
  for (my $sent = 0; $count && $sent < $count;) {
    my $written = syswrite STDOUT, $bytes, $count - $sent, $sent;
    if (defined $written) { $sent += $written }
    elsif ($! != $EINTR)  { $count = 0 }
  }
  return if $count;
  unwatch $output;
  undef $output;
}

sub end_all {
  kill 'KILL', -1;
  pass_output() while $output;
}

# ---- The command

# What Tenon was started with, such as a launcher's socket, is not for the command.
opendir my $open_files, '/proc/self/fd';
my @inherited = grep { $_ > 2 && $_ != fileno DATA } readdir $open_files;
closedir $open_files;
for (@inherited) {
  if (open my $file, '<&=', $_) { close $file }
}

if    ($joins_network) { join_network() }
elsif ($git_settings)  { intercept_calls() }
share_ports() if $token && $is_job;

my $input;
pipe $output, $input or die "Cannot start the command: $!\n" if $one_pipe;
my $child = fork // die "Cannot start the command: $!\n";
if (!$child) {
  # Should the system run out of memory after all, it ends the command and not the user's other programs.
  if (open my $score, '>', '/proc/self/oom_score_adj') { syswrite $score, '1000' }
  if ($input) { open $_, '>&', $input for \*STDOUT, \*STDERR }
  exec { $command[0] } @command or print STDERR "$command[0]: $!\n";
  exit 127;
}

if ($output) {
  close $input;
  binmode $_ for $output, \*STDOUT;
  watch $output, \&pass_output;
}
$SIG{PIPE} = 'IGNORE';
$SIG{CHLD} = sub { };
# The signal alone could come just before select(), and then not end it.
my $exit_descriptor = syscall $SYS_PIDFD_OPEN, $child + 0, 0;
if ($exit_descriptor >= 0 && open my $exit, '<&=', $exit_descriptor) { watch $exit, sub { } }

for (my ($until_tick, $ticked_at) = ($TICK_SECONDS, time);;) {
  while ((my $pid = waitpid -1, $WNOHANG) > 0) {
    next if $pid != $child;
    end_all();
    exit($? & 127 ? 128 + ($? & 127) : $? >> 8);
  }
  my %sources = %watched;
  my $readable = '';
  vec($readable, $_, 1) = 1 for keys %sources;
  (my $count, $until_tick) = select $readable, undef, undef, $until_tick;
  for my $descriptor ($count > 0 ? keys %sources : ()) {
    my $source = $sources{$descriptor};
    $source->{on_readable}->() if vec($readable, $descriptor, 1) && $watched{$descriptor} == $source;
  }
  # Work takes time too, so a command that keeps this loop busy is still measured.
  next if ($until_tick -= 0.0001) > 0 && time - $ticked_at < 2;
  ($until_tick, $ticked_at) = ($TICK_SECONDS, time);
  expire_mirrors();
  enforce_limits();
}

__DATA__

sub process_ids {
  opendir my $proc, '/proc' or return;
  return grep { /^\d+$/ && $_ > 1 } readdir $proc;
}

# ---- Connections to Tenon

sub connect_to {
  for my $address (@_) {
    my $socket = new_socket($address) or next;
    return $socket if connect $socket, pack("a$UNWATCHED_SIZE", $address);
  }
  return;
}

sub ask_tenon {
  my $socket = connect_to(pack 'S a*', $AF_UNIX, '/dev/tenon/relay') or return;
  syswrite $socket, "$token $_[0]\n";
  return $socket;
}

# A byte at a time, because what follows the line belongs to somebody else.
sub read_line {
  my ($socket) = @_;
  my $line = '';
  while ($socket) {
    my $count = sysread $socket, my $byte, 1;
    next if !defined $count && $! == $EINTR;
    return if !$count;
    return $line if $byte eq "\n";
    $line .= $byte;
  }
  return;
}

sub copy_all {
  my ($from, $to) = @_;
  my $bytes;
  while (my $count = sysread $from, $bytes, 2**18) {
    for (my $sent = 0; $sent < $count;) {
      $sent += syswrite($to, $bytes, $count - $sent, $sent) // return shutdown($from, 2);
    }
  }
  shutdown $to, 1;
}

# Joins a local socket to a new connection to Tenon, in a process for each direction.
sub carry {
  my ($local, $request) = @_;
  return if fork // 1;
  $SIG{CHLD} = 'DEFAULT';
  close $_ for \*STDOUT, \*STDERR, map { $_->{handle} } values %watched;
  my $tenon = ask_tenon($request);
  exit if !$local || read_line($tenon) ne 'yes';
  setsockopt $local, $IPPROTO_TCP, $TCP_NODELAY, 1;
  copy_all((fork // exit) ? ($local, $tenon) : ($tenon, $local));
  exit;
}

# ---- Ports outside the sandbox
# One is mirrored on this loopback only for the moment in which a program connects, so the number stays free for a server.

my %mirrors;

sub close_mirror {
  unwatch $_ for @{ delete($mirrors{ $_[0] })->{sockets} };
}

sub mirror {
  my ($port, $lasting) = @_;
  my $mirror = $mirrors{$port} //= { sockets => [bind_loopback($port)], expected => 0, lasting => $lasting };
  $mirror->{ticks_left} = 5 / $TICK_SECONDS;
  return if $mirror->{expected}++;
  serve "port $port", sub { $lasting or --$mirror->{expected} or close_mirror $port }, @{ $mirror->{sockets} };
}

sub expire_mirrors {
  close_mirror $_ for grep { !$mirrors{$_}{lasting} && --$mirrors{$_}{ticks_left} < 0 } keys %mirrors;
}

# The loopback port that a waiting connect() of a TCP socket asks for.
sub port_wanted {
  my ($calls, $pid, $descriptor, $pointer) = @_;
  open my $memory, '<:raw', "/proc/$pid/mem" or return;
  sysseek $memory, $pointer, 0;
  sysread $memory, my $address, 24 or return;
  my ($family, $port, $v4, $v6) = unpack 'S n a4 a16', $address;
  my $is_loopback =
      $family == $AF_INET  ? $v4 =~ /^(?:\x7f\0\0\x01|\0{4})\z/
    : $family == $AF_INET6 ? $v6 =~ /^(?:\0{15}[\0\x01]|\0{10}\xff\xff\x7f\0\0\x01)\z/
    :                        0;
  return if !$is_loopback;
  # A resolver connects UDP sockets only to sort addresses.
  my ($path, $attribute, $protocol) = ("/proc/$pid/fd/$descriptor", 'system.sockprotoname', "\0" x 32);
  syscall $calls->{getxattr}, $path, $attribute, $protocol, 32;
  return $protocol =~ /^(?:MP)?TCP/ ? $port : undef;
}

sub answer_call {
  my ($listener, $calls) = @_;
  my ($RECEIVE, $SEND, $CONTINUE) = (0xC0502100, 0xC0182101, 1);
  my $call = "\0" x 80;
  ioctl $listener, $RECEIVE, $call or return;
  my ($id, $pid, $number, @arguments) = unpack 'a8 L x4 l x12 Q2', $call;
  my $answer = sub { ioctl $listener, $SEND, my $bytes = pack('a8 x12 L', $id, $_[0]) };
  my $resume = sub { $answer->($CONTINUE) };
  if ($number != $calls->{connect}) {
    return replace_git_settings($pid, $arguments[$number != $calls->{rename}]) ? $answer->(0) : $resume->();
  }
  my $port = port_wanted($calls, $pid, $arguments[0] & 0xFFFFFFFF, $arguments[1]);
  mirror $port if $port && $mirrors{$port};
  my $tenon = $port && !$mirrors{$port} && bind_loopback($port) && ask_tenon("may $port") or return $resume->();
  watch $tenon, sub {
    mirror $port if read_line($tenon) eq 'yes';
    unwatch $tenon;
    $resume->();
  };
}

# ---- Git's settings (checkout/shell/sandbox/git-tracking.ts)

# Git saves them by renaming a lock file, which cannot replace the mounted copy. So its text is written there instead.
sub replace_git_settings {
  my ($pid, $pointer) = @_;
  open my $memory, '<:raw', "/proc/$pid/mem" or return;
  sysseek $memory, $pointer, 0;
  sysread $memory, my $bytes, 4096 or return;
  my ($from, $lock) = (unpack('Z*', $bytes), "$git_settings.lock");
  return if $from !~ m{/config\.lock\z} || !-f $lock;
  $from = "/proc/$pid/cwd/$from" if $from !~ m{^/};
  return if "@{[ (stat $from)[0, 1] ]}" ne "@{[ (stat $lock)[0, 1] ]}";
  open my $copy, '>:raw', $git_settings or return;
  print $copy slurp $lock;
  return close($copy) && unlink $lock;
}

# ---- A job's own ports

sub own_ports {
  my %own = map { readlink =~ /^socket:\[(\d+)/ ? ($1 => 1) : () } map {
    my $folder = "/proc/$_/fd";
    opendir my $descriptors, $folder;
    $descriptors ? map { "$folder/$_" } readdir $descriptors : ();
  } process_ids();
  return if !%own;
  my @listening = grep { $_->[3] eq '0A' && $own{ $_->[9] } } map { [split] } map { split /\n/, slurp "/proc/net/$_" } qw(tcp tcp6);
  return map { hex((split /:/, $_->[1])[1]) } @listening;
}

sub share_ports {
  my $tenon = ask_tenon('job') or return;
  watch $tenon, sub {
    my ($request, $id, $port) = split ' ', read_line($tenon) // return unwatch $tenon;
    if ($request eq 'ports') { syswrite $tenon, join(' ', own_ports()) . "\n" }
    else { carry scalar connect_to(loopback_addresses($port)), "visit $id" }
  };
}

# ---- Limits

sub megabytes_in {
  my ($text, $field) = @_;
  return $text =~ /^$field:\s*(\d+)/m ? $1 / 1024 : 0;
}

sub end_command {
  my ($reason, $pid) = @_;
  my $name = slurp("/proc/$pid/comm") =~ s/\n//r;
  end_all();
  1 while wait > 0;
  syswrite $one_pipe ? *STDOUT : *STDERR, "\nTenon ended this command: $reason ($name).\n";
  exit 137;
}

sub enforce_limits {
  my @pids = process_ids() or return;
  my $most_processes = $process_limit || 2048;
  end_command "it ran more than $most_processes processes", $pids[-1] if @pids > $most_processes;

  my $machine = slurp '/proc/meminfo';
  my ($total, $available) = map { megabytes_in $machine, $_ } qw(MemTotal MemAvailable);
  my $limit = $memory_limit || int($total * 0.75);
  # When the computer is about to run out, a command that has a good part of its memory is ended early.
  my $is_short = $available < $total * 0.04 && $available < 512 && $limit > $total * 0.2;
  $limit = int($total * 0.2) if $is_short;
  # The quick figure counts a page once for each process that shares it, so the slow one decides.
  my %used;
  for my $measure (['status', 'RssAnon', 'RssShmem'], ['smaps_rollup', 'Pss_Anon', 'Pss_Shmem']) {
    my ($file, @fields) = @$measure;
    my $sum = 0;
    for my $pid (@pids) {
      my $text = slurp "/proc/$pid/$file";
      $used{$pid} = megabytes_in($text, $fields[0]) + megabytes_in($text, $fields[1]) if $text =~ /$fields[0]/;
      $sum += $used{$pid};
    }
    return if $sum <= $limit;
  }
  my ($largest) = sort { $used{$b} <=> $used{$a} } @pids;
  end_command "it used more than $limit MB of memory" . ($is_short ? ' while the computer had almost none left' : ''), $largest;
}
