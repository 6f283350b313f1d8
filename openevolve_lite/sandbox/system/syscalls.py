"""Linux system calls by purpose, as name:x86_64:aarch64. A call that is not here is denied."""

import platform

Calls = dict[str, int]


def _numbers(table: str) -> Calls:
    column = 1 if platform.machine() == "x86_64" else 2
    rows = (entry.split(":") for entry in table.split())
    return {row[0]: int(row[column]) for row in rows if row[column]}


# Calls that touch only the caller, or tell no more of a file than its size, mode and times.
COMPUTING = _numbers("""
    read:0:63 write:1:64 close:3:57 close_range:436:436 stat:4: fstat:5:80
    lstat:6: newfstatat:262:79 statx:332:291 statfs:137:43 fstatfs:138:44 lseek:8:62 pread64:17:67
    pwrite64:18:68 readv:19:65 writev:20:66 access:21: faccessat:269:48 faccessat2:439:439
    getdents:78: getdents64:217:61 getcwd:79:17 chdir:80:49 fchdir:81:50
    dup:32:23 dup2:33: dup3:292:24 pipe:22: pipe2:293:59 poll:7: ppoll:271:73
    select:23: pselect6:270:72 fadvise64:221:223 mmap:9:222 mprotect:10:226 munmap:11:215
    mremap:25:216 madvise:28:233 msync:26:227 brk:12:214 mbind:237:235 rt_sigaction:13:134
    rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigpending:127:136 rt_sigtimedwait:128:137
    rt_sigsuspend:130:133 sigaltstack:131:132 pause:34: restart_syscall:219:128 nanosleep:35:101
    clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169
    time:201: times:100:153 getitimer:36:102 setitimer:38:103 alarm:37: getpid:39:172
    getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175 getgid:104:176 getegid:108:177
    getresuid:118:148 getresgid:120:150 getgroups:115:158 getpgrp:111: getpgid:121:155
    getsid:124:156 getrlimit:97:163 setrlimit:160:164 getrusage:98:165 getpriority:140:141
    getcpu:309:168 getrandom:318:278 uname:63:160 sysinfo:99:179 umask:95:166 sched_yield:24:124
    sched_getaffinity:204:123 futex:202:98 set_tid_address:218:96 set_robust_list:273:99
    rseq:334:293 arch_prctl:158: wait4:61:260 waitid:247:95 exit:60:93 exit_group:231:94
""")

# Without Landlock, these would show what other processes have open.
READING_LINKS = _numbers("""
    readlink:89: readlinkat:267:78
""")

# Landlock holds these to the granted paths.
WRITING = _numbers("""
    creat:85: mkdir:83: mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82:
    renameat:264:38 renameat2:316:276 link:86: linkat:265:37 symlink:88: symlinkat:266:36
    mknodat:259:33 ftruncate:77:46 fallocate:285:47 fsync:74:82 fdatasync:75:83 flock:73:32
    sendfile:40:71 copy_file_range:326:285 splice:275:76 preadv:295:69 pwritev:296:70
    getxattr:191:8 lgetxattr:192:9 fgetxattr:193:10 listxattr:194:11 llistxattr:195:12
    flistxattr:196:13
""")

# What event loops need, for subprocesses or the network.
WAITING = _numbers("""
    epoll_create:213: epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232: epoll_pwait:281:22
    epoll_pwait2:441:441 eventfd2:290:19 timerfd_create:283:85 timerfd_settime:286:86
    timerfd_gettime:287:87 sendto:44:206 recvfrom:45:207 sendmsg:46:211 recvmsg:47:212
    shutdown:48:210 getsockname:51:204 getpeername:52:205 getsockopt:55:209 setsockopt:54:208
""")

NETWORKING = _numbers("""
    connect:42:203 bind:49:200 listen:50:201 accept:43:202 accept4:288:242 sendmmsg:307:269
    recvmmsg:299:243
""")

# With what the runtimes of other languages ask for as they start.
FORKING = _numbers("""
    fork:57: vfork:58: pidfd_open:434:434 prctl:157:167
    setresuid:117:147 setresgid:119:149 membarrier:324:283 mincore:27:232 get_mempolicy:239:236
    sched_getparam:143:121 sched_getscheduler:145:120 sched_get_priority_max:146:125
    sched_get_priority_min:147:126 timer_create:222:107 timer_settime:223:110 timer_delete:226:111
""")

EXECUTING = _numbers("""
    execve:59:221 execveat:322:281
""")

SIGNALLING = _numbers("""
    kill:62:129 tkill:200:130 tgkill:234:131
""")

# Landlock does not guard these, so the broker makes them on the caller's behalf.
BROKERED = _numbers("""
    chmod:90: fchmod:91:52 fchmodat:268:53 fchmodat2:452:452 utimensat:280:88
""")

# The filter decides these one by one, mostly by their arguments.
INSPECTED = _numbers("""
    clone:56:220 clone3:435:435 fcntl:72:25 ioctl:16:29 prlimit64:302:261 sched_setaffinity:203:122
    open:2: openat:257:56 pidfd_send_signal:424:424 seccomp:317:277 setpgid:109:154 setsid:112:157
    socket:41:198 socketpair:53:199
""")
